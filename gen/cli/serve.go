package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

func (a *app) serveCommand() *cobra.Command {
	var port uint16
	command := &cobra.Command{
		Use:   "serve",
		Short: "Preview the site on this machine",
		Long:  "Serve a site's folder on 127.0.0.1, to this machine only, until interrupted.",
		Example: `  testlore serve
  testlore serve --site testlore-demo --port 9000`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error {
				return a.serve(command.Context(), s, port, command.Flags().Changed("port"))
			})
		},
	}
	command.Flags().Uint16Var(&port, "port", 8417, "the port; 0 for any free one")
	return command
}

func (a *app) serve(ctx context.Context, s *repo.Site, port uint16, insist bool) error {
	if s.Store.Kind() != store.KindFolder {
		return fmt.Errorf("only a folder can be served; copy the site first with `testlore add %s --site FOLDER`", s.Store)
	}
	snapshot, err := s.Read(ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(a.path(s.Store.String()))
	if err = errors.Join(err, snapshot.Close()); err != nil {
		return err
	}
	defer root.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil && !insist {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return fmt.Errorf("%w; choose another with --port", err)
	}
	server := &http.Server{Handler: previewHandler(http.FileServerFS(root.FS())), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Serve reports how it ended
	fmt.Fprintf(a.Stdout, "http://%s/\n", listener.Addr())
	a.say("Serving %s. Press Ctrl+C to stop.", s.Store)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func previewHandler(files http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Another site could point its own name at 127.0.0.1 and read the history.
		host, _, _ := strings.Cut(r.Host, ":")
		name := path.Clean(r.URL.Path)
		switch {
		case host != "127.0.0.1" && host != "localhost":
			http.Error(w, "Open this preview as 127.0.0.1 or localhost.", http.StatusForbidden)
			return
		case strings.Contains(name, "/."):
			http.NotFound(w, r)
			return
		case strings.Count(name, "/") > 1 && publish.Owns(name[1:]):
			w.Header().Set("Cache-Control", store.CacheControl(name[1:]))
		default:
			w.Header().Set("Cache-Control", "no-cache")
			r.Header.Del("If-Modified-Since") // its whole seconds would hide a second change
		}
		files.ServeHTTP(w, r)
	})
}
