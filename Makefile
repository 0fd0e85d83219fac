PREFIX ?= /usr/local
ZSHDIR = $(prefix)/share/zsh/site-functions
BINARY = .build/bin/git-culprit
VERSION = $(shell sh .scripts/version)
TESTFLAGS =
BENCHFLAGS =
# What "make dist" builds for.
TARGETS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
# The property tests of a soak differ from run to run, unless SEED names one that failed.
SEED = $(shell date +%s)

# The linters stay out of go.mod, and are built on first use.
GOFUMPT = .build/tools/v0.12.0/gofumpt
GOLANGCI_LINT = .build/tools/v2.12.2/golangci-lint

# Not every shell expands the tilde in PREFIX=~/.local.
prefix = $(PREFIX:~/%=$(HOME)/%)
share = $(DESTDIR)$(prefix)/share

# What gets installed, as source:place.
files = \
	$(BINARY):"$(DESTDIR)$(prefix)/bin/$(notdir $(BINARY))" \
	$(foreach page,$(wildcard man/*.[1-8]),$(page):"$(share)/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page))") \
	completions/git-culprit.bash:"$(share)/bash-completion/completions/git-culprit" \
	completions/git-culprit.fish:"$(share)/fish/vendor_completions.d/git-culprit.fish" \
	completions/git-culprit.fish:"$(share)/fish/vendor_conf.d/git-culprit.fish" \
	completions/_git-culprit:"$(DESTDIR)$(ZSHDIR)/_git-culprit" \
	completions/_git_culprit:"$(DESTDIR)$(ZSHDIR)/_git_culprit"

.PHONY: build demo test soak bench lint man install uninstall dist clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $(BINARY) ./cmd/git-culprit

demo: build
	@rm -rf .build/demo
	@PATH="$(CURDIR)/.build/bin:$$PATH" sh .scripts/demo .build/demo

test:
	go test -timeout 40m $(TESTFLAGS) ./...

soak:
	CULPRIT_SOAK=1 go test -count=1 -timeout 2h -run Fault ./cmd/git-culprit
	go test -count=1 -timeout 2h ./bisect -rapid.checks 20000 -rapid.seed $(SEED)
	CULPRIT_SEED=$(SEED) CULPRIT_WORLDS=5000 go test -count=1 -timeout 2h ./cmd/internal/tactic

bench: build
	go build -o .build/bin/culprit-bench ./cmd/culprit-bench
	.build/bin/culprit-bench $(BENCHFLAGS)

lint: $(GOFUMPT) $(GOLANGCI_LINT)
	go vet ./...
	go mod tidy -diff
	diff=$$($(GOFUMPT) -d */) && test -z "$$diff" || { printf '%s\n' "$$diff"; exit 1; }
	$(GOLANGCI_LINT) run ./...

.build/tools/%/gofumpt:
	GOBIN="$(CURDIR)/$(@D)" go install mvdan.cc/gofumpt@$*

.build/tools/%/golangci-lint:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

man:
	go test ./man -run RoffIsFresh -update

install: build
	@set -e; for file in $(files); do \
		from=$${file%%:*} to=$${file#*:} mode=644; \
		if test -x "$$from"; then mode=755; fi; \
		(umask 022 && mkdir -p "$${to%/*}"); \
		install -m $$mode "$$from" "$$to"; \
		echo "installed $$to"; \
	done

uninstall:
	@set -e; for file in $(files); do rm -f "$${file#*:}"; done

dist:
	sh .scripts/dist '$(VERSION)' $(TARGETS)

clean:
	rm -rf .build
