test -e extra && test $(cat n) -lt $(cat limit)
