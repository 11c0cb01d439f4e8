package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/post"
)

// claimLasts is how long a caller has to post what it has claimed. After that, it is taken to have died.
const claimLasts = 10 * time.Minute

// notifying is one call of notify. It claims the news in the site, posts it, and then notes how that went.
type notifying struct {
	*reading
	channel   string
	situation *triage.Situation
	nextRun   int32 // of the history that the situation is of
	now       int64
}

func (a *app) notifyCommand() *cobra.Command {
	n := &notifying{reading: &reading{app: a, format: asTable}}
	command := &cobra.Command{
		Use:   "notify",
		Short: "Post what changed on the main line to a chat",
		Long: `Post to the Slack-compatible webhook in $TESTLORE_WEBHOOK: once when a cause opens on the main line, once
when it closes, and once for a newly flaky test or an ending quarantine. The site keeps what was sent, so any
job may call it. The first call only takes note of how things stand.`,
		Example: `  TESTLORE_WEBHOOK=https://chat.example.com/hook testlore notify
  TESTLORE_WEBHOOK=https://chat.example.com/hook testlore notify --owner @shop/payments`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error { return n.run(command.Context()) },
	}
	flags := command.Flags()
	flags.StringVar(&n.filter.Owner, "owner", "", "only tests of this owner")
	flags.StringVar(&n.filter.Stream, "stream", "", "only runs of this stream")
	flags.StringVar(&n.reportURL, "report-url", "", "where the report is published, for links")
	return command
}

func (n *notifying) run(ctx context.Context) error {
	address := strings.TrimSpace(n.getenv("TESTLORE_WEBHOOK"))
	if !query.IsWebAddress(address) {
		return errors.New("set TESTLORE_WEBHOOK to the webhook's address, which begins with https://")
	}
	owner := strings.ToLower(strings.TrimLeft(n.filter.Owner, "@"))
	sum := sha256.Sum256([]byte(address + "\n" + owner + "\n" + n.filter.Stream))
	n.channel = fmt.Sprintf("%x", sum[:8])

	var news []triage.News
	var isFirst bool
	err := n.read(ctx, func(s *query.Selection) (err error) {
		n.nextRun = s.History.NextRun
		n.now = s.Now
		if n.situation, err = triage.SituationOf(ctx, s); err == nil {
			news, isFirst = n.claim(&history.Manifest{Channels: slices.Clone(s.History.Channels)})
		}
		return err
	})
	if err == nil && (isFirst || len(news) > 0) {
		err = n.editRules(ctx, func(m *history.Manifest) { news, isFirst = n.claim(m) })
	}
	switch {
	case err != nil:
		return err
	case isFirst:
		n.say("Took note of how things stand. From now on, notify posts what changes.")
		return nil
	case len(news) == 0:
		n.say("Nothing to post.")
		return nil
	}
	return n.post(ctx, address, news)
}

// claim takes the news that the channel has not been told, and that no other caller is posting.
// A new channel is taken to know all of it.
func (n *notifying) claim(m *history.Manifest) (news []triage.News, isFirst bool) {
	channel := n.channelIn(m)
	isFirst = channel == nil
	if isFirst {
		m.Channels = append(m.Channels, history.Channel{ID: n.channel})
		channel = n.channelIn(m)
	}
	if channel.NextRun > n.nextRun {
		return nil, false
	}
	abandoned := func(a history.Alert) bool { return a.ClaimedAt != 0 && n.now-a.ClaimedAt > claimLasts.Milliseconds() }
	alerts := slices.DeleteFunc(slices.Clone(channel.Alerts), abandoned)
	news = n.situation.NewsFor(alerts)
	for _, item := range news {
		alert := history.Alert{Key: item.Key, Subject: item.Subject}
		if !isFirst {
			alert.ClaimedAt = n.now
		}
		alerts = append(alerts, alert)
	}
	channel.Alerts = alerts
	channel.NextRun = n.nextRun
	return news, isFirst
}

func (n *notifying) channelIn(m *history.Manifest) *history.Channel {
	i := slices.IndexFunc(m.Channels, func(c history.Channel) bool { return c.ID == n.channel })
	if i < 0 {
		return nil
	}
	return &m.Channels[i]
}

func (n *notifying) post(ctx context.Context, address string, news []triage.News) error {
	postErr := new(post.Client).Webhook(ctx, address, n.message(news))
	isOwn := func(a history.Alert) bool {
		return slices.ContainsFunc(news, func(item triage.News) bool { return item.Key == a.Key })
	}
	err := n.editRules(context.WithoutCancel(ctx), func(m *history.Manifest) {
		channel := cmp.Or(n.channelIn(m), &history.Channel{})
		if postErr != nil {
			channel.Alerts = slices.DeleteFunc(channel.Alerts, isOwn)
		}
		for i, alert := range channel.Alerts {
			if isOwn(alert) {
				channel.Alerts[i].ClaimedAt = 0
			}
		}
		channel.Alerts = triage.Settled(channel.Alerts)
	})
	if postErr != nil {
		return errors.Join(fmt.Errorf("%w; the next notify tries again", postErr), err)
	}
	n.say("Posted %s.", table.Plural(len(news), "alert"))
	return err
}

// message is one for all the news, so that it is posted whole or not at all.
func (n *notifying) message(news []triage.News) string {
	const most = 20
	var paragraphs []string
	for _, item := range news[:min(len(news), most)] {
		lines := []string{query.Mark(item.Status) + " " + post.SlackLink(oneLine(item.Headline), n.addressOf(item.Route))}
		if item.Detail != "" {
			lines = append(lines, post.SlackText(printable(item.Detail)))
		}
		if len(item.Owners) > 0 {
			lines = append(lines, post.SlackText("Owners: "+table.FirstLine(strings.Join(item.Owners, ", "))))
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	if len(news) > most {
		more := "and " + table.FormatCount(len(news)-most) + " more"
		paragraphs = append(paragraphs, post.SlackLink(more, n.addressOf("/causes")))
	}
	return strings.Join(paragraphs, "\n\n")
}
