# Read before each shell example. A command that goes on running is left in the background once it has started.
set -eo pipefail

until_it_prints() {
  local sign=$1 log
  log=$(mktemp .log-XXXXXX)
  "${@:2}" >"$log" 2>&1 &
  until grep -qE "$sign" "$log"; do
    kill -0 $! 2>/dev/null || { cat "$log"; return 1; }
    sleep 0.05
  done
  cat "$log"
}

toolgate() {
  local command=(node "$CHECKOUT/dist/apps/cli/src/main.js" "$@")
  case "$*" in
    start*) until_it_prints 'name my-api' "${command[@]}" ;;
    edge* | admin* | chat* | worker*) until_it_prints '"Ready"' "${command[@]}" ;;
    *--follow*) until_it_prints '^STARTED' "${command[@]}" ;;
    *) "${command[@]}" ;;
  esac
}

npm() {
  [ "$*" = start ] || { echo "This example needs a plan: npm $*"; return 1; }
  until_it_prints 'name my-api' env npm --prefix "$CHECKOUT" start
}

curl() {
  command curl --silent --show-error --fail-with-body --noproxy '*' "$@"
}
