# A coding agent that works in one repository. It reads, edits and runs the tests by itself, and asks for the rest.
# Change /workspace to the repository's folder, and the names of tools and arguments to your agent's.
#
# Two things are beyond any check of arguments, so run the agent in a container that holds no secrets:
# a test runs whatever code the agent wrote, and a listed command such as cat reads any file that its process can.
tools:
  shell:
    tier: low
    args:
      command:
        kind: shell
        required: true
        otherwise: hold # a reviewer decides on any other command, and on redirects that write
        variables: [NODE_ENV]
        allow:
          - cat
          - cd
          - cut
          - diff
          - echo
          - find # but not with -delete, or with -exec of an unlisted command
          - grep
          - head
          - ls
          - pwd
          - rg
          - sed # but not with -i
          - sort
          - tail
          - tr
          - uniq
          - wc
          - git add
          - git blame
          - git commit
          - git diff
          - git log
          - git show
          - git status
          - npm test
          - npm run build
          - npm run lint

  read_file:
    tier: low
    effect: read
    args:
      path: &readable
        kind: path
        required: true
        base: /workspace
        within: [/workspace]
        except: [.env, ".env.{local,production,*.local}", "*.{pem,key,p12}", .npmrc, .netrc]

  list_files:
    tier: low
    effect: read
    args:
      path: { <<: *readable, required: false }

  write_file: &writes
    tier: low
    args:
      path:
        kind: path
        required: true
        otherwise: hold
        base: /workspace
        within: [/workspace]
        # These decide what the listed commands run, here or in CI.
        except: [.git, .github, .husky, .npmrc, package.json, node_modules, ".env*"]

  edit_file: *writes

  fetch:
    tier: low
    effect: read
    args:
      # An address can carry data out, so list only sites where nobody else can read the requests.
      url:
        kind: url
        required: true
        otherwise: hold
        schemes: [https]
        hosts: [developer.mozilla.org, nodejs.org, docs.python.org, www.typescriptlang.org]

  open_pull_request:
    tier: high
    effect: send
    maxAttempts: 3
    approval: { timeout: 1h }

agents:
  coder:
    tools: [shell, read_file, list_files, write_file, edit_file, fetch, open_pull_request]

totals:
  edits: { tools: [write_file, edit_file] }

rules:
  - name: runaway-edits
    tools: [write_file, edit_file]
    when: totals.edits > 500
    then: hold
