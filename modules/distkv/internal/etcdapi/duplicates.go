package etcdapi

import (
	"maps"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// etcd refuses a transaction that could put a key twice, or both put and delete it. It lets two
// cases through, which clients may rely on: a delete with no upper bound, and a delete in a nested
// transaction that follows the one with the put. The store runs operations in order, so it needs
// no such rule; this file only makes us refuse the same requests.

// writes is what some operations may write.
type writes struct {
	puts    map[string]bool
	deletes []span
}

// A span is the keys from lo up to, but without, hi.
type span struct{ lo, hi string }

// txnWrites joins both branches. Only one of them runs, so they may overlap.
func txnWrites(r *pb.TxnRequest) (writes, error) {
	success, err := branchWrites(r.Success)
	if err != nil {
		return writes{}, err
	}
	failure, err := branchWrites(r.Failure)
	if err != nil {
		return writes{}, err
	}
	maps.Copy(success.puts, failure.puts)
	return writes{success.puts, append(success.deletes, failure.deletes...)}, nil
}

func branchWrites(ops []*pb.RequestOp) (writes, error) {
	all := writes{puts: map[string]bool{}}
	for _, op := range ops {
		if d := op.GetRequestDeleteRange(); d != nil {
			deleted := span{string(d.Key), string(d.RangeEnd)}
			if deleted.hi == "" {
				deleted.hi = deleted.lo + "\x00"
			}
			all.deletes = append(all.deletes, deleted)
		}
	}
	var ownPuts []string
	for _, op := range ops {
		if put := op.GetRequestPut(); put != nil {
			ownPuts = append(ownPuts, string(put.Key))
		}
		if txn := op.GetRequestTxn(); txn != nil {
			nested, err := txnWrites(txn)
			if err != nil {
				return writes{}, err
			}
			if err := all.addPuts(slices.Collect(maps.Keys(nested.puts))); err != nil {
				return writes{}, err
			}
			all.deletes = append(all.deletes, nested.deletes...)
		}
	}
	return all, all.addPuts(ownPuts)
}

func (w writes) addPuts(keys []string) error {
	for _, key := range keys {
		if w.puts[key] {
			return rpctypes.ErrGRPCDuplicateKey
		}
		w.puts[key] = true
	}
	slices.Sort(keys)
	for _, deleted := range w.deletes {
		if first, _ := slices.BinarySearch(keys, deleted.lo); first < len(keys) && keys[first] < deleted.hi {
			return rpctypes.ErrGRPCDuplicateKey
		}
	}
	return nil
}
