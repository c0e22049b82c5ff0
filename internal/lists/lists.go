// Package lists has the operations on slices that the standard library lacks.
package lists

import "slices"

// Map returns each item converted, or nil if there are none.
func Map[T, U any](list []T, convert func(T) U) []U {
	if len(list) == 0 {
		return nil
	}
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

// AppendNew appends the items that a list lacks. It searches the list for each, so keep that short.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Clone copies a list. The copy is nil if it is empty, and has no room that an append could share.
func Clone[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	copied := make([]T, len(list))
	copy(copied, list)
	return copied
}

// Emptied returns a list's memory for reuse. Unlike list[:0], it keeps nothing alive that the list ever held.
func Emptied[T any](list []T) []T {
	clear(list[:cap(list)])
	return list[:0]
}
