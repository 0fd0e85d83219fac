echo 'double() { echo $(($1 * 2)); }' >lib.sh
echo '. ./lib.sh' >test.sh
git add lib.sh test.sh
git commit -qm double
git commit -qm calm --allow-empty
echo 'double() { echo $(($1 * $1)); }' >lib.sh
git commit -qam bug
echo 'half() { echo $(($1 / 2)); }' >>lib.sh
git commit -qam half
cat >>test.sh <<'END'
test $(half 6) = 3 || { echo 'test.sh:2: expected a half'; exit 2; }
test $(double 3) = 6 || { echo 'test.sh:3: FAIL: expected the double'; exit 1; }
END
