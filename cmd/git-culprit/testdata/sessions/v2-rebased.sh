git checkout -qb topic c4
touch feature
git add feature
git commit -qm feature
git rebase -q main
