# What the checks of installations share. Each runs in the scratch folder that `installations` makes.
set -euo pipefail
CI_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
WORK=$PWD

fail() {
  echo "FAILED in ${0##*/}: $*" >&2
  exit 1
}

step() { echo "== ${0##*/}, at ${SECONDS} s: $*"; }

# documented PAGE TEXT: print the page's first shell block that holds the text.
documented() {
  awk -v text="$2" '
    /^```sh/ { inside = 1; block = ""; next }
    /^```/ && inside { if (index(block, text)) { printf "%s", block; found = 1; exit }; inside = 0 }
    inside { block = block $0 "\n" }
    END { exit !found }
  ' "$WORK/origin/$1" || fail "$1 has no shell block with: $2"
}

# follow PAGE TEXT: run that block as it stands.
follow() {
  local commands
  commands=$(documented "$@")
  bash -ec "$commands"
}

# expect PATTERN COMMAND...: the command must succeed and print a match. Its output stays in $OUTPUT.
expect() {
  local pattern=$1
  shift
  OUTPUT=$("$@" 2>&1) || fail "$* ended with status $?:"$'\n'"$OUTPUT"
  printed "$pattern"
}

printed() { grep -Eq -- "$1" <<<"$OUTPUT" || fail "no match for '$1' in:"$'\n'"$OUTPUT"; }
