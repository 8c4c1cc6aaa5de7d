package rtv1

import "github.com/mpcal-link/mpcal-link/core/internal/driver"

// Placement is where an instance's processes run, for Program.WithJSON.
type Placement = driver.Placement
