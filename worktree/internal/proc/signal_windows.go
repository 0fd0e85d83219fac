package proc

// SignalOf is always "", as no exit code stands for a signal on Windows.
func SignalOf(int) string { return "" }
