git reset -q --hard c32
cat >test_app.py <<'END'
import time, unittest
n = int(open("n").read())
class T(unittest.TestCase):
    def test_login(self):
        self.assertLess(n, 41)
    def test_slow(self):
        time.sleep(4 * (n == 64))
END
git add test_app.py
git commit -qm tests
git tag tests
git cherry-pick c32..c64 >/dev/null
