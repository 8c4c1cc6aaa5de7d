package resp

const crewSize = 128

// A crew is goroutines that wait for jobs until it is closed. A new one for each request would grow its stack each time.
type crew chan func()

func newCrew() crew {
	c := make(crew)
	for range crewSize {
		go func() {
			for job := range c {
				job()
			}
		}()
	}
	return c
}

// start never waits: if all are busy, the job gets a goroutine of its own.
func (c crew) start(job func()) {
	select {
	case c <- job:
	default:
		go job()
	}
}
