package cli

import (
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func TestOnlyAThresholdThatACommandAppliesCounts(t *testing.T) {
	type files = map[string]string
	const failUnder = "[tool.coverage.report]\nfail_under = 90\n"
	for _, project := range []struct {
		files         files
		applies, none []string
	}{{
		applies: []string{
			"pytest --cov=shop --cov-fail-under=90 --no-cov-on-fail >log", "pytest --cov --cov-fail-under 0.5",
			"coverage run -m pytest && coverage report --fail-under=90", "c8 --100 mocha", "nyc --check-coverage mocha",
			"node --test --experimental-test-coverage --test-coverage-lines=90",
			"vitest run --coverage --coverage.thresholds.lines=90",
		},
		none: []string{
			"pytest --cov", "pytest --cov-fail-under=90", "c8 mocha", "jest --coverage", "npm test", "make test",
			"node --test --test-coverage-lines=90", "vitest run --coverage.thresholds.lines=90",
		},
	}, {
		files: files{
			"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-q'\n# addopts = '--cov'\n" + failUnder,
			"tox.ini":        "[testenv]\ncommands = pytest --cov\n",
			"Makefile":       "FLAGS := --cov\ntest:\n\tpytest\nci: lint cover\ncover:\n\tpytest $(FLAGS)\n",
			"ci/all.sh":      "pytest --cov\n",
			"ci/quick.sh":    "# pytest --cov\npytest\n",
		},
		applies: []string{"uv run pytest --cov", "tox", "make ci", "bash ci/all.sh", "pytest; coverage xml"},
		none: []string{
			"pytest", "pytest --cov --no-cov", "pytest --cov --cov-fail-under=0", "coverage run -m pytest", "make test",
			"./ci/quick.sh", "pytest --cov-report=xml",
		},
	}, {
		files:   files{"pyproject.toml": "[tool.pytest.ini_options]\naddopts = [\n  '-q',\n  '--cov',\n]\n" + failUnder},
		applies: []string{"python -m pytest"},
		none:    []string{"pytest --no-cov", "go test ./...", "jest"},
	}, {
		files: files{
			".coveragerc": "[report]\nfail_under = 0\n", "ci/rc": "[report]\nfail_under = 90\n",
			"ci/pytest.ini": "[pytest]\naddopts =\n  --cov\n  --cov-fail-under=90\n",
		},
		applies: []string{"pytest --cov --cov-config=ci/rc", "coverage report --rcfile ci/rc", "pytest -c ci/pytest.ini"},
		none:    []string{"pytest --cov"},
	}, {
		files: files{"web/package.json": `{
			"scripts": {
				"test": "jest", "cover": "jest --coverage", "ci": "npm run cover", "loop": "npm run loop",
				"unit": "c8 mocha", "postunit": "c8 check-coverage"
			},
			"jest": {"collectCoverage": false, "collectCoverageFrom": ["*"], "coverageThreshold": {"global": {"lines": 9}}}
		}`},
		applies: []string{"cd web && npm test -- --coverage", "yarn --cwd web ci", "npm --prefix web run unit"},
		none:    []string{"cd web && npm test", "cd web; npm run loop", "cd web && npx jest cover"},
	}, {
		files: files{
			"jest.config.js":   "module.exports = {\n  collectCoverage: true,\n  // coverageThreshold: {},\n}",
			"strict.json":      `{"collectCoverage": true, "coverageThreshold": {"global": {"lines": 90}}}`,
			"vitest.config.ts": "test: {coverage: {thresholds: {lines: 90}}, browser: {enabled: true}}",
			"cfg/v.mjs":        "test: {coverage: {thresholds: {lines: 90}, enabled: true}}",
		},
		applies: []string{"jest -c strict.json", "vitest run --coverage", "vitest run --config cfg/v.mjs"},
		none:    []string{"jest", "jest -c strict.json --coverage=false", "vitest run"},
	}} {
		a := &app{Env: Env{Dir: t.TempDir()}}
		storetest.WriteFiles(t, a.Dir, project.files)
		for want, commands := range map[bool][]string{true: project.applies, false: project.none} {
			for _, command := range commands {
				if a.appliesThreshold(command) != want {
					t.Errorf("%q applies a threshold: got %t", command, !want)
				}
			}
		}
	}
}
