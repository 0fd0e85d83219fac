echo dep >requirements.txt
git add requirements.txt
git commit -qm need
git commit -qm later --allow-empty
