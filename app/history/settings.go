package history

// Settings are the site's defaults for every caller. An empty field has not been set.
type Settings struct {
	ReportURL  string   `json:"report_url,omitempty"`
	MainBranch string   `json:"main_branch,omitempty"`
	Errors     string   `json:"errors,omitempty"` // full, message or none
	Masks      []string `json:"masks,omitempty"`  // regular expressions

	Evidence      *bool `json:"evidence,omitempty"`
	EvidenceDays  int   `json:"evidence_days,omitempty"`
	EvidenceBytes int64 `json:"evidence_bytes,omitempty"`
}
