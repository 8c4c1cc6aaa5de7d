package value

import "math"

func overflow(a int64, op string, b int64) {
	Fail("%d %s %d overflows 64 bits", a, op, b)
}

// Add is a + b.
func Add(a, b int64) int64 {
	sum := a + b
	if (sum > a) != (b > 0) {
		overflow(a, "+", b)
	}
	return sum
}

// Sub is a - b.
func Sub(a, b int64) int64 {
	difference := a - b
	if (difference < a) != (b > 0) {
		overflow(a, "-", b)
	}
	return difference
}

// Mul is a * b.
func Mul(a, b int64) int64 {
	product := a * b
	if a != 0 && (product/a != b || a == -1 && b == math.MinInt64) {
		overflow(a, "*", b)
	}
	return product
}

// Div is a \div b, which rounds down.
func Div(a, b int64) int64 {
	if b == 0 {
		Fail(`%d \div 0 is undefined`, a)
	}
	if b == -1 {
		return Sub(0, a)
	}
	quotient := a / b
	if a%b != 0 && (a < 0) != (b < 0) {
		quotient--
	}
	return quotient
}

// Mod is a % b, which is never negative.
func Mod(a, b int64) int64 {
	if b <= 0 {
		Fail("%d %% %d is undefined: the divisor must be positive", a, b)
	}
	remainder := a % b
	if remainder < 0 {
		remainder += b
	}
	return remainder
}

// Pow is a ^ b.
func Pow(a, b int64) int64 {
	if b < 0 || a == 0 && b == 0 {
		Fail("%d ^ %d is undefined", a, b)
	}
	power := int64(1)
	for ; b > 0; b >>= 1 {
		if b&1 == 1 {
			power = Mul(power, a)
		}
		if b > 1 {
			a = Mul(a, a)
		}
	}
	return power
}
