package govalue

import (
	"reflect"
	"time"
	"unsafe"
)

// reference identifies what a pointer or a map refers to.
type reference struct {
	address unsafe.Pointer
	typ     reflect.Type
}

func referenceOf(v reflect.Value) reference { return reference{v.UnsafePointer(), v.Type()} }

// Errors and time zones are compared by address, and do not change, so a copy shares them.
var errorType, zoneType = reflect.TypeFor[error](), reflect.TypeFor[*time.Location]()

// clone takes a value that prints without an error.
func clone[S any](s S) S {
	copies{}.detach(reflect.ValueOf(&s).Elem())
	return s
}

type copies map[reference]reflect.Value

// detach replaces all that the addressable v refers to with copies.
func (c copies) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Field(i) // which cannot be set if it is unexported
			c.detach(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
		}
	case reflect.Slice:
		if v.Len() == 0 {
			v.SetZero()
			return
		}
		fresh := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(fresh, v)
		v.Set(fresh)
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	case reflect.Interface:
		if !v.IsNil() && v.Type() != errorType {
			v.Set(c.copyOf(v.Elem()))
		}
	case reflect.Pointer:
		if !v.IsNil() && v.Type() != zoneType {
			v.Set(c.pointer(v))
		}
	case reflect.Map:
		v.Set(c.mapping(v))
	}
}

func (c copies) copyOf(v reflect.Value) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	c.detach(fresh)
	return fresh
}

func (c copies) pointer(v reflect.Value) reflect.Value {
	fresh, made := c[referenceOf(v)]
	if !made {
		fresh = reflect.New(v.Type().Elem())
		c[referenceOf(v)] = fresh
		fresh.Elem().Set(v.Elem())
		c.detach(fresh.Elem())
	}
	return fresh
}

// mapping makes a nil map an empty one.
func (c copies) mapping(v reflect.Value) reflect.Value {
	fresh, made := c[referenceOf(v)]
	if !made {
		if fresh = reflect.MakeMapWithSize(v.Type(), v.Len()); !v.IsNil() {
			c[referenceOf(v)] = fresh
		}
		for key, element := range v.Seq2() {
			fresh.SetMapIndex(c.copyOf(key), c.copyOf(element))
		}
	}
	return fresh
}
