package value

// IsViewOfSeq reports whether v is a view of source.
func IsViewOfSeq(v Value, source SeqSource) bool {
	stored := v.storedSeq()
	return stored != nil && stored.source == source
}

// IsViewOfMap reports whether v is a view of source.
func IsViewOfMap(v Value, source MapSource) bool {
	stored := v.storedMap()
	return stored != nil && stored.source == source
}
