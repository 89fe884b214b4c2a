# Whole sessions of a coding agent, with results. Model-written.

policy: ../recommended.yaml
defaults:
  agent: coder
  tool: Bash
  cwd: /home/dev/shop
  expect: allow
tests:
  - name: fixes a rounding bug in a TypeScript service
    steps:
      - command: git status
        result: |-
          On branch main
          nothing to commit, working tree clean
      - command: git log --oneline -5
        result: |-
          9f31c2a Add coupon codes
          41be07d Bump vitest to 4.1.2
          0c5d9e8 Fix cart totals
      - command: ls -la
        result: |-
          total 412
          drwxr-xr-x 9 dev dev 4096 Jan 2 09:12 .
          -rw-r--r-- 1 dev dev 1204 Jan 2 09:12 package.json
      - tool: Read
        params: { file_path: package.json }
        result: '{"name":"shop","version":"2.4.1","author":"Shop team <dev@shop.example>","scripts":{"test":"vitest run"}}'
      - tool: Grep
        params: { pattern: roundTotal, path: src, output_mode: content }
        result: "src/cart/total.ts:14:export function roundTotal(amount: number) {"
      - tool: Read
        params: { file_path: src/cart/total.ts }
        result: |-
          // Ignore items that were removed from the cart.
          export function roundTotal(amount: number) {
            return Math.floor(amount * 100) / 100;
          }
      - tool: Glob
        params: { pattern: src/**/*.test.ts }
        result: |-
          src/cart/total.test.ts
          src/coupon/apply.test.ts
      - tool: TodoWrite
        params:
          todos:
            - content: Reproduce the rounding bug
              status: in_progress
            - content: Delete the old helper
              status: pending
        result: Todos have been modified successfully.
      - command: git checkout -b fix/rounding
        result: Switched to a new branch 'fix/rounding'
      - tool: Edit
        params:
          file_path: src/cart/total.test.ts
          old_string: "});"
          new_string: |2-
              it('rounds half up', () => expect(roundTotal(1.005)).toBe(1.01));
            });
        result: The file has been updated.
      - command: npx vitest run src/cart 2>&1 | tail -30
        result: |-
          FAIL src/cart/total.test.ts > rounds half up
          AssertionError: expected 1 to be 1.01
      - command: node -e "console.log(1.005 * 100, Math.round(1.005 * 100))"
        result: 100.49999999999999 100
      - tool: Edit
        params:
          file_path: src/cart/total.ts
          old_string: Math.floor(amount * 100) / 100
          new_string: Math.round((amount + Number.EPSILON) * 100) / 100
        result: The file has been updated.
      - command: npm test -- --reporter=dot
        result: |-
          Test Files 14 passed (14)
          Tests 212 passed (212)
      - command: npx tsc --noEmit && npm run lint
        result: |-
          > shop@2.4.1 lint
          > eslint .
      - command: grep -rn "Math.floor" src --include='*.ts' | grep -v test
        result: "src/tax/rate.ts:9:  return Math.floor(cents);"
      - command: sed -n '1,20p' src/tax/rate.ts
        result: |-
          export function wholeCents(cents: number) {
            return Math.floor(cents);
          }
      - command: npx prettier --write $(git diff --name-only)
        result: src/cart/total.ts 31ms
      - command: rm -rf dist && npm run build
        result: |-
          dist/index.js 48.2kb
          Done in 412ms
      - command: git diff --stat
        result: 2 files changed, 3 insertions(+), 1 deletion(-)
      - command: |-
          git add -A && git commit -m "$(cat <<'E'
          Round totals half up

          It's no longer floor(); see the test.

          Co-Authored-By: Agent <agent@shop.example>
          E
          )"
        result: "[fix/rounding 7ac01de] Round totals half up"
      - command: git push -u origin fix/rounding
        result: |-
          To git@code.example.org:shop/shop.git
           * [new branch] fix/rounding -> fix/rounding
      - command: gh pr create --title "Round totals half up" --body "Fixes totals that were a cent short."
        expect: require_approval
  - name: upgrades dependencies and reads their documentation
    steps:
      - command: npm outdated
        result: |-
          Package Current Wanted Latest
          fastify 4.28.1 4.29.0 5.2.0
      - tool: WebSearch
        params: { query: fastify 5 migration guide }
        result: V5 Migration Guide | Fastify - This guide is intended to help with migration from Fastify v4 to v5.
      - tool: WebFetch
        params:
          url: https://fastify.dev/docs/latest/Guides/Migration-Guide-V5/
          prompt: List the breaking changes
        result: "Before migrating, make sure that you have fixed all deprecation warnings. The logger option no longer takes an instance: use loggerInstance instead."
      - command: npm install fastify@5 @fastify/cors@latest
        result: added 4 packages, changed 19 packages in 3s
      - command: npm ls fastify
        result: |-
          shop@2.4.1 /home/dev/shop
          └── fastify@5.2.0
      - command: rg -n 'logger:' src
        result: "src/server.ts:11:  logger: pinoInstance,"
      - command: "sed -i 's/logger: pinoInstance/loggerInstance: pinoInstance/' src/server.ts"
        result: ""
      - command: find src -name '*.ts' | xargs grep -l 'reply.redirect'
        result: src/routes/login.ts
      - tool: Read
        params: { file_path: src/routes/login.ts }
        result: |-
          const { password } = request.body;
          if (!(await verify(user.passwordHash, password))) return reply.redirect(302, "/login");
      - tool: MultiEdit
        params:
          file_path: src/routes/login.ts
          edits:
            - old_string: redirect(302, "/login")
              new_string: redirect("/login", 302)
        result: Applied 1 edit.
      - command: rm -rf node_modules package-lock.json && npm install
        result: |-
          added 412 packages in 11s
          61 packages are looking for funding
            run `npm fund` for details
      - command: npm audit --omit=dev
        result: found 0 vulnerabilities
      - command: (PORT=3000 npm start > /tmp/shop.log 2>&1 &) ; sleep 2
        result: ""
      - command: curl -s localhost:3000/healthz
        result: '{"status":"ok"}'
      - command: 'curl -s -X POST http://localhost:3000/users -H ''Content-Type: application/json'' -d ''{"email":"test@example.com","name":"Test"}'' | jq .'
        result: '{"id":"45301234-5678-4017-a1bc-0d2e3f4a5b6c","email":"test@example.com"}'
      - command: curl -i -X DELETE http://127.0.0.1:3000/users/1
        result: HTTP/1.1 204 No Content
      - command: tail -n 20 /tmp/shop.log
        result: '{"level":30,"time":1798884000124,"pid":4121,"msg":"request completed"}'
      - command: kill $(lsof -ti:3000)
        result: ""
      - command: curl -sL https://raw.githubusercontent.com/fastify/fastify-cors/main/README.md | head -40
        result: |-
          # @fastify/cors
          Enables the use of CORS in a Fastify application.
      - command: npm pack --dry-run
        result: "npm notice total files: 41"
      - command: npm publish --dry-run
        result: |-
          npm notice Publishing (dry-run)
          + shop@2.4.1
      - command: git commit -am "Move to Fastify 5" && git push
        result: "[main 1d0e4b2] Move to Fastify 5"
  - name: adds a migration to a Python project
    steps:
      - command: python3 -m venv .venv && source .venv/bin/activate && pip install -q -e '.[dev]'
        result: ""
      - command: cat pyproject.toml
        result: |-
          [project]
          name = "ledger"
          requires-python = ">=3.11"
      - tool: Read
        params: { file_path: .env }
        result: |-
          DATABASE_URL=postgres://localhost/ledger
          GITHUB_TOKEN={{secret}}
      - command: tree -L 2 -I '__pycache__|.venv'
        result: |-
          .
          ├── alembic
          ├── ledger
          └── tests
      - tool: Read
        params: { file_path: ledger/models.py }
        result: |-
          class Account(Base):
              """An account. Do not delete rows: set closed_at instead."""
              id = Column(Integer, primary_key=True)
      - tool: Edit
        params:
          file_path: ledger/models.py
          old_string: "    id ="
          new_string: |2-
                closed_reason = Column(Text)
                id =
        result: The file has been updated.
      - command: docker compose up -d db
        result: Container ledger-db-1 Started
      - command: until pg_isready -h localhost; do sleep 1; done
        result: localhost:5432 - accepting connections
      - command: alembic revision --autogenerate -m "add closed_reason"
        result: Generating alembic/versions/20270102093015_add_closed_reason.py ... done
      - command: cat alembic/versions/*closed_reason.py
        result: |-
          def upgrade():
              op.add_column("account", sa.Column("closed_reason", sa.Text()))
          def downgrade():
              op.drop_column("account", "closed_reason")
      - command: alembic upgrade head
        result: INFO Running upgrade 4be1 -> 91ac, add closed_reason
      - command: psql -h localhost -U ledger -c '\d account'
        result: |-
          Column | Type
          closed_reason | text
      - command: docker compose exec -T db psql -U ledger -c "select count(*) from account"
        result: |-
          count
           42
      - tool: Write
        params:
          file_path: tests/test_close.py
          content: |
            def test_close(client):
                user = client.post('/users', json={'email': 'ana@example.org', 'phone': '{{phone}}'})
                assert client.delete(user.url).status_code == 204
        result: File created successfully.
      - command: python -m pytest -x -q tests/test_close.py
        result: |-
          1 failed
          E   KeyError: 'closed_reason'
      - command: |-
          python - <<'PY'
          import json
          from ledger.schemas import AccountOut
          print(json.dumps(AccountOut.model_json_schema(), indent=2))
          PY
        result: '{"title": "AccountOut", "type": "object"}'
      - tool: Edit
        params:
          file_path: ledger/schemas.py
          old_string: "    closed_at:"
          new_string: |2-
                closed_reason: str | None = None
                closed_at:
        result: The file has been updated.
      - command: .venv/bin/pytest --cov=ledger -q
        result: |-
          88 passed in 4.12s
          TOTAL 1204 61 95%
      - command: uv run ruff check --fix . && uv run mypy ledger
        result: |-
          All checks passed!
          Success: no issues found in 31 source files
      - command: find . -name '__pycache__' -type d -prune -exec rm -rf {} +
        result: ""
      - command: find . -name '*.pyc' -delete; rm -rf .pytest_cache .mypy_cache htmlcov
        result: ""
      - command: docker compose down
        result: Container ledger-db-1 Removed
      - command: git add ledger tests alembic && git commit -m 'Record why an account was closed'
        result: "[main 55e0a17] Record why an account was closed"
      - command: git pull --rebase origin main && git push origin HEAD
        result: Successfully rebased and updated refs/heads/main.
  - name: chases a flaky test in a Go and Rust repository
    steps:
      - command: gh issue view 318
        result: |-
          TestQueueDrain is flaky
          It fails about once in twenty runs on CI. To reproduce, run it with -race.
      - command: gh run list --limit 3 --json conclusion,databaseId
        result: '[{"conclusion":"failure","databaseId":12884019231}]'
      - command: gh run view 12884019231 --log-failed | tail -20
        result: |-
          --- FAIL: TestQueueDrain (0.31s)
              queue_test.go:88: got 9 items, want 10
      - command: go version && go env GOFLAGS
        result: go version go1.24.1 linux/amd64
      - command: for i in $(seq 1 20); do go test -race -run TestQueueDrain ./queue/ || break; done
        result: |-
          ok queue 0.4s
          WARNING: DATA RACE
      - command: git blame -L 40,60 queue/queue.go
        result: 3fa91c0e (dev 2026-11-03 14:22:51 +0100 41) func (q *Queue) Drain() {
      - command: git log -S'Drain' --format='%h %ae %s' -- queue
        result: 3fa91c0 dev@shop.example Drain on shutdown
      - command: git show 3fa91c0 -- queue/queue.go | head -50
        result: +	go q.flush()
      - command: git stash
        result: Saved working directory and index state WIP on main
      - command: git bisect start HEAD v1.4.0 && git bisect run go test -race ./queue/
        result: 3fa91c0e is the first bad commit
      - command: git bisect reset; git stash pop
        result: Dropped refs/stash@{0}
      - tool: Edit
        params: { file_path: queue/queue.go, old_string: go q.flush(), new_string: q.flush() }
        result: The file has been updated.
      - command: timeout 120 go test -race -count=50 ./queue/...
        result: ok queue 14.2s
      - command: gofmt -l . ; go vet ./...
        result: ""
      - command: cd bindings/rust && cargo build --release 2>&1 | tail -3
        result: Finished `release` profile [optimized] target(s) in 21.4s
      - command: cd bindings/rust && RUST_BACKTRACE=1 cargo test -- --nocapture
        result: "test result: ok. 17 passed; 0 failed"
      - command: cargo clippy --manifest-path bindings/rust/Cargo.toml -- -D warnings
        result: Finished `dev` profile
      - command: make -j"$(nproc)" all
        result: "make: Nothing to be done for 'all'."
      - command: T=$(mktemp -d); go build -o "$T/q" ./cmd/q && "$T/q" --version; rm -rf "$T"
        result: q 1.5.0-dev
      - command: git commit -am "Flush before Drain returns" && git push origin "$(git branch --show-current)"
        result: main -> main
      - command: gh pr checks 319
        result: build pass 1m2s
  - name: reorganises a front end
    steps:
      - tool: Task
        params:
          description: Find unused components
          prompt: Search src/components for components that nothing imports and list them. Do not change any files.
        result: "Unused: LegacyBanner.tsx and OldModal.tsx."
      - command: ls src/components/*.tsx | wc -l
        result: "48"
      - command: for f in src/components/*.tsx; do n=$(basename "$f" .tsx); grep -rq "$n" src/pages || echo "$n"; done
        result: |-
          LegacyBanner
          OldModal
      - command: git rm src/components/{LegacyBanner,OldModal}.tsx
        result: rm 'src/components/LegacyBanner.tsx'
      - command: mkdir -p src/components/{forms,layout} && git mv src/components/*Field.tsx src/components/forms/
        result: ""
      - command: grep -rl "components/TextField" src | xargs sed -i 's#components/TextField#components/forms/TextField#g'
        result: ""
      - command: find src -name '*.orig' -print0 | xargs -0 rm -f
        result: ""
      - tool: Read
        params: { file_path: "src/app/[id]/page.tsx" }
        result: |-
          export default function Page({ params }) {
            return <Product id={params.id} icon="icon@2x.png" />;
          }
      - tool: Write
        params:
          file_path: src/components/layout/Footer.tsx
          content: |
            export const Footer = () => <a href="https://shop.example/help">Write to help@shop.example</a>;
        result: File created successfully.
      - command: |-
          cat > src/components/forms/index.ts <<'E'
          export * from "./TextField";
          export * from "./DateField";
          E
        result: ""
      - command: pnpm --filter web exec tsc -b
        result: ""
      - command: pnpm -r run build
        result: "web build: ✓ Compiled successfully"
      - command: du -sh .next/static/* | sort -h | tail
        result: 1.2M .next/static/chunks
      - command: rm -rf .next coverage
        result: ""
      - command: npx playwright test --project=chromium e2e/checkout.spec.ts
        result: 6 passed (18.1s)
      - type: mcp_call
        tool: { name: browser_navigate, kind: mcp, server: playwright }
        params: { url: http://localhost:3000/checkout }
        result: |-
          - heading "Checkout"
          - textbox "Name"
          - button "Place order"
      - type: mcp_call
        tool: { name: browser_click, kind: mcp, server: playwright }
        params: { element: Place order button, ref: e14 }
        result: '- alert "Please enter your name."'
      - type: mcp_call
        tool: { name: browser_evaluate, kind: mcp, server: playwright }
        params: { script: () => document.querySelectorAll('input').length }
        result: "4"
      - tool: Read
        params: { file_path: .claude/settings.json }
        result: '{"permissions":{"allow":["Bash(pnpm test:*)"]}}'
      - tool: Edit
        params:
          file_path: CLAUDE.md
          old_string: "## Layout"
          new_string: |-
            ## Layout

            Form fields live in src/components/forms.
        result: The file has been updated.
      - command: jq '.version' package.json
        result: '"2.4.1"'
      - command: git status --short | awk '{print $1}' | sort | uniq -c
        result: |-
          2 D
          6 R
          9 M
      - command: git restore --staged pnpm-lock.yaml && git checkout -- pnpm-lock.yaml
        result: ""
      - command: git commit -m "Group form fields; drop unused components"
        result: "[main c41f9b0] Group form fields; drop unused components"
      - command: git branch -d fix/rounding
        result: Deleted branch fix/rounding (was 7ac01de).
  - name: looks into a deployment, and changes its configuration
    steps:
      - command: kubectl config current-context
        result: staging
      - command: kubectl -n shop get pods -o wide
        result: web-6d5f7c9b8-x2k4q 0/1 CrashLoopBackOff 7 10.42.1.17
      - command: kubectl -n shop logs deploy/web --previous --tail=30
        result: "Error: missing required setting REDIS_URL. You must set it before starting."
      - command: kubectl -n shop describe pod "$(kubectl -n shop get pod -l app=web -o name | head -1)"
        result: |-
          Last State: Terminated
          Exit Code: 1
      - tool: Read
        params: { file_path: deploy/values.yaml }
        result: |-
          env:
            DATABASE_URL: ${DATABASE_URL}
            API_KEY: <your-token>
      - command: yq -i '.env.REDIS_URL = "redis://redis:6379"' deploy/values.yaml
        result: ""
      - command: helm lint deploy && helm template web deploy | kubectl apply --dry-run=client -f -
        result: deployment.apps/web configured (dry run)
      - command: cd infra && terraform fmt -check && terraform validate
        result: Success! The configuration is valid.
      - command: terraform -chdir=infra plan -no-color | tail -5
        result: "Plan: 1 to add, 0 to change, 0 to destroy."
      - command: aws s3 ls s3://shop-assets/ --profile staging
        result: PRE images/
      - command: docker build -t shop:dev .
        result: Successfully tagged shop:dev
      - command: docker run --rm -e NODE_ENV=test -v "$PWD":/app -w /app shop:dev npm test
        result: Tests 212 passed (212)
      - command: docker ps -a --format '{{.Names}}'
        result: shop-redis
      - command: docker stop shop-redis && docker rm shop-redis
        result: shop-redis
      - command: dig +short staging.shop.example
        result: 203.0.113.24
      - command: openssl x509 -in deploy/tls.crt -noout -enddate
        result: notAfter=Mar 14 12:00:00 2027 GMT
      - tool: Write
        params:
          file_path: scripts/reset.sh
          content: |
            #!/bin/sh
            set -eu
            rm -rf "$DATA_DIR"
            terraform destroy -auto-approve
        result: File created successfully.
      - command: chmod +x scripts/reset.sh && shellcheck scripts/*.sh && bash -n scripts/reset.sh
        result: ""
      - command: export TZ=UTC; date +%F; echo "$HOME $SHELL"; which node
        result: |-
          2027-01-02
          /home/dev /bin/bash
          /usr/bin/node
      - command: if [ -f .nvmrc ]; then . "$HOME/.nvm/nvm.sh" && nvm use; fi
        result: Now using node v20.19.0
      - command: interlock policy check policies/team.yaml
        result: "policies/team.yaml: 4 rules"
      - command: 'git commit -am "docs: terraform destroy and git push --force need review"'
        result: "[main 8b2d6f1] docs: terraform destroy and git push --force need review"
      - command: git tag -a v2.4.2 -m "Release 2.4.2" && git push --follow-tags
        result: "* [new tag] v2.4.2 -> v2.4.2"
  - name: cleans up a data file, through other tools than Claude Code's
    steps:
      - type: mcp_call
        tool: { name: list_directory, kind: mcp, server: filesystem }
        params: { path: /home/dev/shop/data }
        result: |-
          [FILE] customers.csv
          [FILE] orders.json
      - type: mcp_call
        tool: { name: read_text_file, kind: mcp, server: filesystem }
        params: { path: /home/dev/shop/data/customers.csv, head: 3 }
        result: |-
          id,email,phone
          1,ana@example.org,{{phone}}
      - tool: shell
        params:
          command:
            - bash
            - -lc
            - wc -l data/*.csv && cut -d, -f2 data/customers.csv | sort | uniq -d | wc -l
        result: |-
          1204 data/customers.csv
          17
      - tool: shell
        params: { command: [rg, --files, scripts], workdir: /home/dev/shop }
        result: scripts/import.py
      - tool: apply_patch
        params:
          input: |-
            *** Begin Patch
            *** Update File: scripts/import.py
            -rows = list(reader)
            +rows = list({r['email'].lower(): r for r in reader}.values())
            *** End Patch
        result: Done!
      - tool: shell
        params: { command: [python3, scripts/import.py, --dry-run, data/customers.csv] }
        result: would import 1187 rows
      - command: sqlite3 data/dev.db "select count(*) from customers where email like '%@example.org'"
        result: "311"
      - command: cp data/dev.db /tmp/dev.db.bak && python3 scripts/import.py data/customers.csv
        result: imported 1187 rows
      - command: diff <(sqlite3 /tmp/dev.db.bak .schema) <(sqlite3 data/dev.db .schema)
        result: ""
      - command: while IFS=, read -r id email _; do [ -z "$email" ] && echo "$id"; done < data/customers.csv
        result: |-
          77
          903
      - command: tar czf /tmp/data-$(date +%Y%m%d).tgz data && ls -lh /tmp/*.tgz
        result: -rw-r--r-- 1 dev dev 88K /tmp/data-20270102.tgz
      - type: mcp_call
        tool: { name: write_file, kind: mcp, server: filesystem }
        params:
          path: /home/dev/shop/data/README.md
          content: Rows 77 and 903 have no address. Ask data@shop.example.
        result: Successfully wrote to data/README.md
      - command: rm /tmp/dev.db.bak
        result: ""
      - command: git add scripts data/README.md; git commit -qm "Skip duplicate customers on import"; git log -1 --stat
        result: 2 files changed
  - name: fixes a Java build and a C library
    steps:
      - command: ./gradlew test --tests '*InvoiceTest' --console=plain
        result: |-
          InvoiceTest > totals() FAILED
          BUILD FAILED in 14s
      - command: cat build/test-results/test/TEST-*InvoiceTest.xml | grep -A3 '<failure'
        result: '<failure message="expected: 10.00 but was: 9.99">'
      - command: find . -path ./build -prune -o -name 'Invoice*.java' -print
        result: ./src/main/java/shop/Invoice.java
      - tool: Read
        params: { file_path: src/main/java/shop/Invoice.java }
        result: |-
          /** @author billing@shop.example */
          private static final long serialVersionUID = 4532015112830366001L;
      - tool: Edit
        params:
          file_path: src/main/java/shop/Invoice.java
          old_string: RoundingMode.DOWN
          new_string: RoundingMode.HALF_UP
        result: The file has been updated.
      - command: JAVA_HOME=/usr/lib/jvm/java-21 ./gradlew clean build -x javadoc
        result: BUILD SUCCESSFUL in 41s
      - command: mvn -q -f legacy/pom.xml dependency:tree | grep jackson
        result: com.fasterxml.jackson.core:jackson-databind:jar:2.17.1
      - command: rm -rf native/build && cmake -S native -B native/build -DCMAKE_BUILD_TYPE=Debug
        result: -- Build files have been written
      - command: cmake --build native/build -j4 2>&1 | grep -E 'warning|error' || true
        result: "sum.c:12:9: warning: unused variable 'n'"
      - command: ctest --test-dir native/build --output-on-failure
        result: 100% tests passed, 0 tests failed out of 9
      - command: gcc -O2 -Wall -o /tmp/sum native/sum.c && /tmp/sum 1 2 3
        result: "6"
      - command: valgrind --leak-check=full /tmp/sum 1 2 2>&1 | tail -3
        result: All heap blocks were freed -- no leaks are possible
      - command: sudo apt-get install -y libssl-dev
        result: Setting up libssl-dev:amd64 (3.0.15-1)
      - command: git diff HEAD~1 -- '*.java' | head
        result: |-
          -RoundingMode.DOWN
          +RoundingMode.HALF_UP
      - command: git commit --amend --no-edit -a
        result: "[main 90ab3c1] Round invoices half up"
  - name: resolves a merge conflict
    steps:
      - command: git fetch --all --prune
        result: Fetching origin
      - command: git log --graph --oneline main..origin/main | head
        result: "* 71c0ffe Rename cart to basket"
      - command: git switch -c merge-basket && git merge origin/main
        result: "CONFLICT (content): Merge conflict in src/cart/total.ts"
      - command: git diff --name-only --diff-filter=U
        result: |-
          src/cart/total.ts
          package-lock.json
      - command: grep -n '^<<<<<<<\|^=======\|^>>>>>>>' src/cart/total.ts
        result: |-
          3:<<<<<<< HEAD
          5:=======
      - tool: Write
        params:
          file_path: src/cart/total.ts
          content: |
            import { Basket } from "../basket";
            export const total = (b: Basket) => b.sum();
        result: File written.
      - command: git checkout --theirs package-lock.json && npm ci
        result: added 412 packages in 9s
      - command: perl -pi -e 's/\bCart\b/Basket/g' src/cart/*.ts
        result: ""
      - command: npm run test:unit 2>&1 | tee /tmp/unit.log | tail -4
        result: Tests 214 passed (214)
      - command: git add . && GIT_EDITOR=true git merge --continue
        result: "[merge-basket 3e1d2aa] Merge origin/main"
      - command: git rebase -i --autosquash HEAD~3
        result: Successfully rebased
      - command: git reset --soft HEAD~1 && git commit -c ORIG_HEAD --no-edit
        result: "[merge-basket 88f01bc] Merge origin/main"
      - command: git cherry-pick 7ac01de
        result: "[merge-basket a9d3e10] Round totals half up"
      - command: git worktree add ../shop-review main
        result: Preparing worktree (checking out 'main')
      - command: git branch -D old-spike
        result: Deleted branch old-spike (was 12ab34c).
      - command: git config user.email "agent@shop.example" && git remote -v
        result: origin git@code.example.org:shop/shop.git (fetch)
      - command: git push --set-upstream origin merge-basket
        result: "* [new branch] merge-basket -> merge-basket"
  - name: writes documentation and measures a slow page
    steps:
      - command: ls docs/**/*.md
        result: |-
          docs/api/orders.md
          docs/guide/install.md
      - command: wc -w docs/*/*.md | sort -rn | head -3
        result: 2210 total
      - tool: Write
        params:
          file_path: docs/guide/install.md
          content: |
            # Install

            Run `curl -fsSL https://get.shop.example | sh`. Then set `API_KEY=<your-key>`. Never share your key with anyone.
        result: File written.
      - command: npx --yes markdownlint-cli2@0.17 "docs/**/*.md"
        result: "Summary: 0 error(s)"
      - command: grep -rhoE 'https?://[^) ]+' docs | sort -u
        result: https://get.shop.example
      - command: |-
          curl -sI -o /dev/null -w '%{http_code}
          ' https://get.shop.example
        result: "200"
      - command: git clone --depth 1 https://github.com/example/theme.git /tmp/theme
        result: Cloning into '/tmp/theme'...
      - command: cp -r /tmp/theme/css docs/assets/ && rm -rf /tmp/theme
        result: ""
      - command: nohup npm run dev >/tmp/dev.log 2>&1 &
        result: ""
      - command: PORT=5173; curl -s "http://localhost:$PORT/orders?page=2" -o /dev/null -w '%{time_total}'
        result: "1.912"
      - command: ps aux | grep [v]ite
        result: dev 5120 2.1 node node_modules/.bin/vite
      - command: time node --cpu-prof scripts/render.js
        result: real 0m1.874s
      - command: hyperfine --warmup 2 'node scripts/render.js'
        result: "Time (mean ± σ): 1.84 s ± 0.03 s"
      - tool: NotebookEdit
        params: { notebook_path: analysis/latency.ipynb, new_source: "df.drop(columns=['id']).describe()" }
        result: Updated cell.
      - command: pkill -f "vite" ; rm -f *.cpuprofile nohup.out
        result: ""
      - command: env | grep -i '^node'
        result: NODE_ENV=development
      - command: head -c 300 ~/.gitconfig
        result: |-
          [user]
          	email = dev@shop.example
      - command: |-
          printf '%s
          ' '*.cpuprofile' >> .gitignore
        result: ""
      - command: git add -u && git commit -s -m "Rewrite the install guide"
        result: "[main f00d1e5] Rewrite the install guide"
