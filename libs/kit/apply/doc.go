// Package apply writes objects with server-side apply, and only when they need it.
//
// The API server records in managedFields which manager owns each field, and an edit takes a field
// away from its owner. So an object is as we left it if we still own every field that we set. No
// value has to be compared with one that the server has defaulted or normalised. A change in what
// we want is detected by a hash, which is stored in an annotation.
//
// Start reading at [ShouldUpdate] in compare.go, which makes that decision without any I/O. Then read
// [Applier.Apply] in applier.go. Controllers use this package through reconciler.Pass.Apply.
package apply
