git reset -q --hard c38
echo broken >main.c
git add main.c
git commit -qm break
git cherry-pick c39 c40 c41 c42 >/dev/null
echo whole >main.c
git commit -qam repair
git cherry-pick c43 c44 >/dev/null
