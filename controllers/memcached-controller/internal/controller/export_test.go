package controller

// The specs are in package controller_test, so that their helpers cannot clash with names here.
var (
	NewApp          = newApp
	NextOutdatedPod = nextOutdatedPod
)
