// Package posttest has loopback stand-ins for GitHub's issue comments and for a Slack webhook.
package posttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"
)

// Token is the one that the GitHub stand-in accepts.
const Token = "made-up-token"

// Comment is one on pull request 7 of acme/shop.
type Comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User User   `json:"user"`
}

// User has the type User or Bot.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// Service answers one request at a time.
type Service struct {
	URL string

	mutex    sync.Mutex
	faults   []http.HandlerFunc
	comments []Comment
	lastID   int
	messages []string
}

// New serves GitHub's API at URL, and a webhook at URL/hook/ANYTHING.
func New(t testing.TB) *Service {
	s := &Service{}
	github := http.NewServeMux()
	github.HandleFunc("GET /repos/acme/shop/issues/7/comments", s.list)
	github.HandleFunc("POST /repos/acme/shop/issues/7/comments", s.write)
	github.HandleFunc("PATCH /repos/acme/shop/issues/comments/{id}", s.write)
	github.HandleFunc("DELETE /repos/acme/shop/issues/comments/{id}", s.write)
	github.HandleFunc("GET /user", Refusal(http.StatusForbidden, "Resource not accessible by integration"))
	all := http.NewServeMux()
	all.HandleFunc("POST /hook/", s.hook)
	all.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			Refusal(http.StatusUnauthorized, "Bad credentials")(w, r)
			return
		}
		github.ServeHTTP(w, r)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if len(s.faults) == 0 {
			all.ServeHTTP(w, r)
			return
		}
		fault := s.faults[0]
		s.faults = s.faults[1:]
		fault(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Refusal answers as GitHub does, with headers given as pairs of name and value.
func Refusal(status int, message string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"message":%q}`, message)
	}
}

// Fail answers the next requests in the service's place.
func (s *Service) Fail(faults ...http.HandlerFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults = append(s.faults, faults...)
}

// Say adds a person's comment.
func (s *Service) Say(body string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.add(body, User{"reviewer", "User"})
}

// Comments are oldest first.
func (s *Service) Comments() []Comment {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.comments)
}

// TakeMessages gives what the webhook has received since the last call.
func (s *Service) TakeMessages() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	messages := s.messages
	s.messages = nil
	return messages
}

func (s *Service) add(body string, user User) {
	s.lastID++
	s.comments = append(s.comments, Comment{s.lastID, body, user})
}

func (s *Service) list(w http.ResponseWriter, r *http.Request) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	size = min(size, 100)
	from := min((page-1)*size, len(s.comments))
	to := min(from+size, len(s.comments))
	if to < len(s.comments) {
		w.Header().Set("Link", fmt.Sprintf(`<%s?page=%d>; rel="next"`, s.URL+r.URL.Path, page+1))
	}
	_ = json.NewEncoder(w).Encode(append([]Comment{}, s.comments[from:to]...))
}

func (s *Service) write(w http.ResponseWriter, r *http.Request) {
	var given Comment
	_ = json.NewDecoder(r.Body).Decode(&given) // a deletion has no body
	at := slices.IndexFunc(s.comments, func(c Comment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
	switch {
	case utf8.RuneCountInString(given.Body) > 65536:
		Refusal(http.StatusUnprocessableEntity, "Validation Failed")(w, r)
	case r.Method == http.MethodPost:
		s.add(given.Body, User{"github-actions[bot]", "Bot"})
		w.WriteHeader(http.StatusCreated)
	case at < 0:
		Refusal(http.StatusNotFound, "Not Found")(w, r)
	case r.Method == http.MethodPatch:
		s.comments[at].Body = given.Body
	default:
		s.comments = slices.Delete(s.comments, at, at+1)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Service) hook(w http.ResponseWriter, r *http.Request) {
	var message struct{ Text string }
	err := json.NewDecoder(r.Body).Decode(&message)
	if err != nil || message.Text == "" {
		http.Error(w, "invalid_payload", http.StatusBadRequest)
		return
	}
	s.messages = append(s.messages, message.Text)
	fmt.Fprint(w, "ok")
}
