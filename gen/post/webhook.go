package post

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// slackEscapes keep text from becoming a link or a mention, in Slack and in services that also act on a bare @name.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "://", ":\u200b//")

// SlackText makes users' text safe to put into a message.
func SlackText(text string) string { return slackEscapes.Replace(text) }

// SlackLink links users' text to an address, which may be empty.
func SlackLink(text, address string) string {
	if address == "" {
		return SlackText(text)
	}
	address = strings.NewReplacer("&", "&amp;", "<", "%3C", ">", "%3E", "|", "%7C").Replace(address)
	return "<" + address + "|" + SlackText(text) + ">"
}

// errorCode matches Slack's answers, such as channel_not_found. Any other answer might repeat the address.
var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// Webhook posts a message in Slack's form. Its errors never hold the address.
func (c *Client) Webhook(ctx context.Context, address, message string) error {
	body, err := json.Marshal(struct {
		Text        string `json:"text"`
		UnfurlLinks bool   `json:"unfurl_links"`
	}{Text: message})
	if err != nil {
		return err
	}
	r, err := c.do(ctx, http.MethodPost, address, http.Header{"Content-Type": {"application/json"}}, body)
	switch {
	case err != nil:
		return fmt.Errorf("the webhook: %w", err)
	case r.ok():
		return nil
	}
	answer := strings.TrimSpace(fmt.Sprintf("%d %s", r.status, errorCode.Find(r.body)))
	return fmt.Errorf("the webhook refused the message (%s)", answer)
}
