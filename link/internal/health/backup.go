package health

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/pieces"
)

// BackupPath is the route on which a host serves a backup.
const BackupPath = "/backup"

// BackupPatience is how long a host waits for its modules to have all that is decided, and for a reader that has stalled.
const BackupPatience = 30 * time.Second

// FetchBackup copies what the host at HOST:PORT serves, however long that takes, unless the host falls silent.
func (c Client) FetchBackup(ctx context.Context, address string, to io.Writer) error {
	const silence = BackupPatience + askLimit
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	alarm := time.AfterFunc(silence, func() { cancel(fmt.Errorf("%s sent nothing for %v", address, silence)) })
	defer alarm.Stop()

	response, err := c.do(ctx, http.MethodGet, address, BackupPath, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
		return errors.New(strings.TrimSpace(string(reason)))
	}
	err = pieces.Each(response.Body, 64<<10, func(piece []byte) error {
		alarm.Stop() // the disk's time is not the host's
		defer alarm.Reset(silence)
		_, err := to.Write(piece)
		return err
	})
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it broke off before the end; its log may say why")
	}
	return err
}
