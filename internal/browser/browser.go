// Package browser drives headless Chromium, for the tests of the product's pages.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// patience is for a machine that is busy with other tests.
const patience = 2 * time.Minute

// Tab is the one tab of a browser that lasts as long as its test.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Start skips the test if there is no Chromium, unless MPCAL_LINK_REQUIRE_ETCD=1.
func Start(t *testing.T) *Tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("MPCAL_LINK_REQUIRE_ETCD") != "1" {
		t.Skip("chromium is not on PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	tab := &Tab{t, ctx}
	tab.must(chromedp.Do(ctx, chromedp.EmulateViewport(1400, 860)))
	return tab
}

func (b *Tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func run[T any](b *Tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	b.must(err)
	return result
}

// Open loads a page.
func (b *Tab) Open(url string) { b.t.Helper(); run(b, chromedp.Navigate(url)) }

// Press types keys, as chromedp's package kb names them.
func (b *Tab) Press(keys string) { b.t.Helper(); run(b, chromedp.KeyEvent(keys)) }

// Click clicks the first element that matches a CSS selector.
func (b *Tab) Click(selector string) { b.t.Helper(); run(b, chromedp.Click(chromedp.CSS(selector))) }

// Texts gives the text of each element that matches a CSS selector.
func (b *Tab) Texts(selector string) []string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[[]string](fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector)))
}

// Holds evaluates a condition in JavaScript.
func (b *Tab) Holds(condition string) bool {
	b.t.Helper()
	return run(b, chromedp.Evaluate[bool]("Boolean("+condition+")"))
}

// Await waits until a condition holds.
func (b *Tab) Await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !b.Holds(condition); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nthe page says: %s", condition, b.Texts("main"))
		}
	}
}

// Quietly runs f, and fails the test if a page meanwhile throws, logs, or is stopped by its policy.
func (b *Tab) Quietly(f func()) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 5*patience)
	defer cancel()
	messages := chromedp.Console(ctx)
	f()
	const last = "the test is over"
	b.Holds(fmt.Sprintf("console.log(%q)", last))
	for message, err := range messages {
		if b.must(err); message.Text == last {
			return
		}
		b.t.Errorf("the browser's console says: %s", message)
	}
}

// Shoot saves a light and a dark screenshot, if MPCAL_LINK_SCREENSHOTS names a folder for them.
func (b *Tab) Shoot(name string) {
	b.t.Helper()
	folder := os.Getenv("MPCAL_LINK_SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		b.must(err)
		b.must(os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), run(b, chromedp.CaptureScreenshot()), 0o666))
	}
}
