.PHONY: man
man:
	go test ./man -run RoffIsFresh -update
