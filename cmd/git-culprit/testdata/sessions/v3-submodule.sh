git clone -q . ../lib
git -c protocol.file.allow=always submodule -q add ../lib lib
git -C lib checkout -q c38
git commit -qam 'add lib'
git tag start
git -C lib checkout -q c44
git commit -qam 'move lib'
