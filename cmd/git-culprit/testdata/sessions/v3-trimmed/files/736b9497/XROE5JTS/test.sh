. ./lib.sh
test $(half 6) = 3 || { echo 'test.sh:2: expected a half'; exit 2; }
test $(double 3) = 6 || { echo 'test.sh:3: FAIL: expected the double'; exit 1; }
