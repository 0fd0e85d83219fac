package text

import "fmt"

// Size puts a number of bytes into a few characters, such as "1.5 MiB".
func Size(bytes int64) string {
	value := float64(bytes)
	unit := "B"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if value < 1000 {
			break
		}
		value /= 1024
		unit = larger
	}
	if unit == "B" || value >= 10 {
		return fmt.Sprintf("%.0f %s", value, unit)
	}
	return fmt.Sprintf("%.1f %s", value, unit)
}
