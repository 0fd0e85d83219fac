git tag start
touch bug; echo 65 >n; git add -A; git commit -qm bug
echo 66 >n; git commit -qam later
