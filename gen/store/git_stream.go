package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

func (s *branchState) Stream(ctx context.Context, names []string, visit Visit) error {
	if err := checkNames(names...); err != nil {
		return err
	}
	var ids []string
	var indexes []int
	for i, name := range names {
		if id, ok := s.tree[s.branch.subfolder+name]; ok {
			ids = append(ids, id)
			indexes = append(indexes, i)
		} else if err := visit(i, nil); err != nil {
			return err
		}
	}
	err := s.clone.streamBlobs(ctx, s.tip, ids, func(i int, blob io.Reader) error { return visit(indexes[i], blob) })
	return s.branch.explain("read", err)
}

// streamBlobs visits some of a commit's blobs in order, after fetching those that are not here in one request.
func (c *gitClone) streamBlobs(ctx context.Context, commit string, ids []string, visit Visit) error {
	if len(ids) == 0 {
		return nil
	}
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	if err := c.fetchBlobs(ctx, commit, wanted); err != nil {
		return err
	}
	output, pipe := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		request := strings.NewReader(strings.Join(ids, "\n") + "\n")
		pipe.CloseWithError(c.runTo(ctx, request, pipe, "cat-file", "--batch=%(objectsize)"))
	}()
	err := visitBatch(bufio.NewReader(output), ids, visit)
	err = errors.Join(err, output.Close())
	<-ended
	return err
}

// visitBatch reads the output of git cat-file: for each blob a line with its size, its content and a line end.
func visitBatch(batch *bufio.Reader, ids []string, visit Visit) error {
	for i, id := range ids {
		header, err := batch.ReadString('\n')
		if err != nil {
			return err
		}
		size, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
		if err != nil {
			return fmt.Errorf("git cat-file answered %q for %s", header, id)
		}
		blob := &io.LimitedReader{R: batch, N: size}
		if err := visit(i, blob); err != nil {
			return err
		}
		if _, err := batch.Discard(int(blob.N) + 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *branchState) Read(ctx context.Context, names []string) ([][]byte, error) {
	contents := make([][]byte, len(names))
	err := s.Stream(ctx, names, func(i int, content io.Reader) (err error) {
		if content != nil {
			contents[i], err = io.ReadAll(content)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return contents, nil
}
