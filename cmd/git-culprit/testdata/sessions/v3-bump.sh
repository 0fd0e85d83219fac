echo dep==1 >requirements.txt
git add requirements.txt
git commit -qm need
echo dep==3 >requirements.txt
git commit -qam bump
