printf 'test $# = 0 || { echo "error: unknown option" >&2; exit 2; }\n# The word\necho hello\n' >greet.sh
git add greet.sh
git commit -qm greet
printf 'test "$1" = --short || exit 2\n# The word\necho hallo\n' >greet.sh
git commit -qam option
git commit -q --allow-empty -m later
