mkdir tests
echo 'test $(cat n) -lt 41' >tests/limit.sh
git add tests
git commit -qm 'add a test'
