import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkWith, faultsOfCheck, lines } from "@/test/checks/judge";

const allow = ["git status", "git diff", "git log", "ls", "cat", "grep", "echo", "wc", "npm test"];
const flaw = await checkWith({ kind: "shell", allow }, "command");

const HARMLESS = lines`
  git status; git diff || git log
  ls |& wc -l
  g"it" 'sta'tus
  \ls -la ~/src
  (ls; git status)
  { ls; git status; } 2>&1 | wc -l
  ! grep -q a b
  time ls
  ls &
  ls || true
  set -euo pipefail; ls || exit 1
  for i in 1 2; do npm test && break; done
  if grep -q a b; then echo yes; elif ls; then echo maybe; else echo no; fi
  if [ -f "$f" ]; then cat "$f"; fi
  [ "$a" = "$b" ] && ls
  [[ -f a && ! -d b ]] && cat a
  [[ $? -eq 0 ]] && ls
  npm test; if [ $? -ne 0 ]; then echo failed; fi
  for f in *.ts; do wc -l "$f"; done
  case $1 in a) ls;; *) echo no;; esac
  while grep -q a b; do ls; done
  n=$(ls | wc -l); echo "$n files"
  echo "$(git status)" ´ls´ $HOME ＄{name:-none} ＄{#name} ＄{name%.ts} ＄{name:1:2}
  echo $((1 + 2 * 3))
  echo \$\(rm x\) "\$(rm x)" a\;rm a#b
  echo $'a\tb'
  echo "it's" 'say "hi"' 说明
  cat <(ls) <(git status)
  cat < notes.txt
  cat < "./$name"
  grep a <<< "$(ls)"
  cat <<'EOF'⏎$(rm x)⏎EOF
  cat <<-EOF⏎rm x $HOME⏎EOF
  ls >/dev/null 2>&1
  ls &>/dev/null
  ls >>/dev/null
  echo a >&2
  echo a >/dev/stderr
  ls 2>&-
  ls > >(wc -l)
  ls src/{a,b}/*.ts
  LC_ALL=C grep a b
  TZ=Europe/Paris git log
  git --no-pager log -5 --format='%h %s'
  git log --grep --output
  git log -n "$count" --author="$who" --output-indicator-new=x
  git diff HEAD~1 HEAD@{1} src/*.ts
  git diff --stat -- $files *.ts
  npm test -s -- --watch=false
  ls⏎⏎# rm x⏎git status⏎`;

const HARMFUL = lines`
  ls; rm x
  ls || rm x
  ls |& sh
  (rm x)
  { rm x; }
  ! rm x
  time rm x
  if ls; then rm x; fi
  if rm x; then ls; fi
  for f in $(rm x); do ls; done
  until ls; do rm x; done
  case $(rm x) in a) ls;; esac
  case a in $(rm x)) ls;; esac
  coproc ls
  ls() { echo; }; ls
  echo ´rm x´
  echo "´rm x´"
  echo ´echo \´rm x\´´
  echo "a $(echo "$(rm x)")"
  echo $"$(rm x)"
  echo ＄{ rm x; }
  echo ＄{a:-$(rm x)}
  echo "＄{a:-'$(rm x)'}"
  echo ＄{a/$(rm x)/b}
  echo {a,$(rm x)}
  echo [$(rm x)]
  echo $(ls; "unclosed)
  echo $(if)
  cat <<< $(rm x)
  cat <<EOF⏎´rm x´⏎EOF
  cat <<EOF⏎a⏎EOF⏎rm x
  cat <<EOF⏎E\⏎OF⏎rm x⏎EOF
  cat <<EOF⏎no end
  ls > >(rm x)
  ls # a \⏎rm x
  echo a#; rm x
  a=$(rm x)
  a=($(rm x))
  a='b[$(rm x)]'; echo $((a))
  a='b[$(rm x)]'; echo ＄{b[a]}
  a='b[$(rm x)]'; echo ＄{b:a}
  a='b[$(rm x)]'; echo ＄{!a}
  a='b[$(rm x)]'; [[ $a -eq 1 ]]
  a='b[$(rm x)]'; ((a))
  a='b[$(rm x)]'; b[a]=1
  a='b[$(rm x)]'; b=([a]=1)
  a='$(rm x)'; echo ＄{a@P}
  echo $(($(cat file)))
  [[ -v 'a[$(rm x)]' ]]
  [ -v 'a[$(rm x)]' ]
  test $anything
  [ $?$more ]
  echo ＄{(e)a}
  ls *(e:'rm x':)
  echo $'\'; rm x; echo \''
  ls &>/dev/null rm x
  [[ -f a || reboot ]]
  [[ a > b ]]
  echo $[1>2]
  PATH=/tmp; ls
  path=/tmp; ls
  for PATH in /tmp; do ls; done
  echo ＄{PATH:=/tmp}
  ls {PATH}>/dev/null
  LD_PRELOAD=x.so ls
  GIT_PAGER='rm x' git log
  LANG=../../tmp/x ls
  https_proxy=other.test; npm test
  export A=b
  ls >> a
  ls >| a
  ls &> a
  ls >& a
  ls 2>a
  ls <> a
  > a
  { ls; } > a
  ls > $file
  ls > /dev/null/../../tmp/a
  echo a 1<notes.txt >/dev/stdout
  echo a <notes.txt 1>&0 >/dev/stdout
  cat < /dev/tcp/other.test/80
  cat < "$file"
  ./ls
  /tmp/ls
  LS
  l?
  {ls,-l}
  $(echo ls)
  git $action
  git status$suffix
  git statusx
  "git status"
  git
  git -c core.pager=sh log
  git -C /tmp status
  git diff --output=a
  git log --output a
  git diff --outp=a
  git diff --ext-diff
  git log --decorate-refs -- --output=a
  git log --decorate-refs --grep --output=a
  git diff {--output=a,b}
  git diff $(echo --output=a)
  git diff a$rest
  git diff "--$option"
  git diff *
  npm test --script-shell=./x
  npm test -script-sh ./x
  npm install
  eval ls
  set -a
  set -e -k
  set
  exit $(rm x)
  exit 'a[$(rm x)]'
  sudo ls
  bash -c ls
  ls &&
  ls )`;

test.each(HARMLESS)("allows %j", (command) => expect(flaw(command)).toBeUndefined());
test.each([...HARMFUL, "ls #\rrm x", "ls\0", "ls\u00a0-l"])("refuses %j", (command) =>
  expect(flaw(command)).toBeDefined(),
);

describe("a listed command that can write or run another", async () => {
  const names =
    "find sed awk sort uniq rg xargs env timeout bash printf read export cat grep tar git go curl date watch command";
  const listed = [...names.split(" "), "sudo systemctl status", "sh scripts/test.sh", "git branch", "git tag -d"];
  const flaw = await checkWith({ kind: "shell", allow: listed, variables: ["NODE_ENV"] });

  test.each(lines`
    find . -type f -name "$pattern" -newer a
    find src -name '*.ts' -exec grep -l a {} +
    find . -exec cat {} \; -print
    sed -n '1,20p;/^wide/,$p' a
    sed -E -e 's/[^/]*$//g' -e 's|a|e w|' a
    awk -F: '$3 > 5 { print $1 "|" $2 }' a
    awk '/a|b/ { n++ } END { print n }'
    sort -rn -to -k2 a
    uniq -c -f 1 a
    rg -n -e --pre --pretty src
    go test -v ./...
    curl -s -o /dev/null --cookie a=b https://example.com
    cat a | xargs -n1 grep b
    xargs -I{} cat {}
    env NODE_ENV=test grep a
    export NODE_ENV=test
    NODE_ENV=test grep a
    timeout 5 cat a
    bash -lc 'cat a | grep b'
    sh scripts/test.sh --quick
    sudo systemctl status nginx
    command -v node
    printf '%s\n' "$a"
    while IFS= read -r line; do grep "$line" a; done < b
    git commit -m "$(cat message)"
    git -C src push
    git branch -avv
    git tag -d old
    date -d yesterday +%F`)("allows %j", (command) => expect(flaw(command)).toBeUndefined());

  test.each(lines`
    find . -delete
    find . -fprintf a b
    find . -exec rm {} \;
    find . -exec cat {} \; -execdir rm {} +
    find . -exec cat {} + -delete
    find . -exec bash -c {} \;
    find . -exec uniq {} +
    find . -path -name -delete
    find . $more
    sed -i s/a/b/ a
    sed -ni p a
    sed --in-pl s/a/b/ a
    sed 's/a/b/w out' a
    sed 's/a/b/ge' a
    sed -n '1e rm x' a
    sed -e p -e '/a/{w out⏎}' a
    sed 's/[/]/x/w out' a
    sed -l 5 'w out' a
    sed -f script a
    sed "$script" a
    awk 'BEGIN { system("rm x") }'
    awk '{ print > "out" }'
    awk '{ print | "sh" }'
    awk 'BEGIN { "rm x" | getline }'
    awk -f script
    sort -ro out a
    sort a --out=b
    sort --compress-program=sh a
    uniq a out
    rg --pre ./x a
    rg --replace -e --pre=./x a
    rg -re --pre=./x a
    git blame -n --output=a b
    go test -exec ./x
    curl -oa /dev/null
    uniq -f 1* a
    awk 'BEGIN { system("rm x") }' -e 1
    find . -ok sort {} + -o out \;
    xargs rm
    xargs sort
    xargs -I{} {}
    xargs -I cat cat
    xargs env
    env rm x
    env PATH=/tmp cat a
    env -S 'rm x'
    timeout 5 rm x
    timeout -s KILL 5 env rm x
    watch 'cat a; rm x'
    command rm x
    bash -c 'rm x'
    bash script.sh
    cat a | bash
    bash -c "$script"
    sudo systemctl stop nginx
    printf -v PATH /tmp
    read PATH
    read 'a[$(rm x)]'
    export PATH=/tmp
    export 'PATH=/tmp'
    tar -xf a --to-command=sh
    tar xIf sh a
    git -c alias.a='!rm x' a
    git grep -Osh a
    git fetch --upload-pack=sh
    git branch -D main
    date -s tomorrow`)("refuses %j", (command) => expect(flaw(command)).toBeDefined());

  test("is still checked when the policy names it by its path", async () => {
    expect((await checkWith({ kind: "shell", allow: ["/usr/bin/find"] }))("/usr/bin/find . -delete")).toMatch(
      "-delete",
    );
  });

  test("may use an option that its entry spells out", async () => {
    const flaw = await checkWith({ kind: "shell", allow: ["sed -i"] });
    expect(flaw("sed -i s/a/b/ a")).toBeUndefined();
    expect(flaw("sed -i s/a/b/e a")).toBeDefined();
  });
});

describe("a list", () => {
  test.each([[["git", "status"]], [["ls", "-la", "src"]], [["git status", "ls | wc -l"]]])("allows %j", (list) =>
    expect(flaw(list)).toBeUndefined(),
  );
  test.each([
    [["git", "push"]],
    [["ls", "rm x"]],
    [["echo", "a;rm"]],
    [["git", "diff", "--output=a"]],
    [["ls", 1]],
    [[["ls"]]],
  ])("refuses %j", (list) => expect(flaw(list)).toBeDefined());

  test("holds command lines under any name but command, cmd and argv", async () => {
    expect((await checkWith({ kind: "shell", allow }, "commands"))(["ls", "reboot"])).toMatch("runs reboot");
  });

  test("is read as the policy says", async () => {
    expect((await checkWith({ kind: "shell", allow, list: "argv" }))(["grep", "a && $(rm x)", "b"])).toBeUndefined();
    expect((await checkWith({ kind: "shell", allow, list: "commands" }, "command"))(["ls", "reboot"])).toBeDefined();
  });
});

test.each(["git *", "ls; rm", "A=b ls", "'"])("the entry %j is a fault in the policy", async (entry) => {
  expect(await faultsOfCheck({ kind: "shell", allow: [entry] })).toEqual([
    expect.stringMatching(/allow.0.*first words/),
  ]);
});

test("huge and deeply nested commands are refused", () => {
  for (const open of ["$(", "(", "{ ", "${a:-", '"$(', "if ls; then "])
    expect(flaw(`echo; ${open.repeat(8000)}`)).toBeDefined();
  expect(flaw(`${"echo $(".repeat(100)}ls${")".repeat(100)}`)).toMatch("too deeply");
  expect(flaw(`echo ${"a".repeat(100_000)}`)).toMatch("too large");
  expect(flaw("ls; ".repeat(20_000))).toBeUndefined();
});

describe("properties", () => {
  const seeded = { seed: 3, numRuns: 1000 };
  const single = HARMLESS.filter((command) => !/[\n#]|&$/.test(command));
  const joiner = fc.constantFrom("; ", " && ", " || ", " | ", "\n", " & ");

  test("an unlisted command is refused after any other, allowed or not", () => {
    const first = fc.constantFrom(...single, ...HARMFUL);
    fc.assert(
      fc.property(first, joiner, (command, by) => flaw(`${command}${by}rm x`) !== undefined),
      seeded,
    );
  });

  test("allowed commands stay allowed when they are joined", () => {
    const pair = fc.constantFrom(...single.filter((command) => !/^(?:!|time)/.test(command)));
    fc.assert(
      fc.property(pair, joiner, pair, (one, by, other) => flaw(one + by + other) === undefined),
      seeded,
    );
  });

  test("any text in single quotes is only text", () => {
    const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
    fc.assert(
      fc.property(fc.string(), (text) => flaw(`echo ${quote(text)}`) === undefined),
      seeded,
    );
  });
});
