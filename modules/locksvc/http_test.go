package locksvc

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAPageOfAnotherSiteCannotPost(t *testing.T) {
	for site, want := range map[string]int{"": http.StatusOK, "cross-site": http.StatusForbidden} {
		released := false
		handler := posted(func(context.Context, releaseBody) (standing, error) {
			released = true
			return standing{State: "gone"}, nil
		})
		request, response := httptest.NewRequest(http.MethodPost, "/v1/release", strings.NewReader(`{"claim":"ann"}`)), httptest.NewRecorder()
		request.Header.Set("Sec-Fetch-Site", site)
		if handler.ServeHTTP(response, request); response.Code != want || released != (want == http.StatusOK) {
			t.Errorf("from %q: got %d %s, released: %t", site, response.Code, response.Body, released)
		}
	}
}
