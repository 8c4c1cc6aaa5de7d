package value

// Printed writes a value alike however it was built, if it can be listed. It is what print and ToString give.
func Printed(v Value) string {
	_ = Catch(func() { v = Listed(v) }) // an infinite set keeps its description
	return v.String()
}
