package toolchain

// A Setup is how a toolchain's probes get their dependencies and their build.
type Setup struct{}
