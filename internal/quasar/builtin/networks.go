package builtin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func networkRows() []row {
	return []row{
		{"nnet3_load(model: string)", withSpeech(loadNetwork), "Reads a Kaldi model, raw or .mdl. The result has the fields nodes, a cell vector of names, and dims, their widths; and unless it has unusual inputs, left_context and right_context."},
		{"nnet3_info(net)", withSpeech(networkInfo), "What nnet3-info prints, as a string."},
		{"nnet3_compute(net, features: reals, ...more)", withSpeech(computeRows), `What nnet3-compute gives: a row for each row of features. More may be an i-vector or a matrix of online ones, the name of a node to compute in place of output, and options such as "--frame-subsampling-factor=3".`},
		{"nnet3_xvector(net, features: reals, ...more: string)", withSpeech(computeEmbedding), `What nnet3-xvector-compute gives: one vector. More may be the name of a node, and options such as "--min-chunk-size=25".`},
	}
}

// network is a model as a program holds it. It is a resource that needs no closing.
type network struct {
	resource
	Network
}

func loadNetwork(c call, speech Speech) (value.Value, error) {
	path, _ := c.findFile(c.text(0))
	loaded, err := speech.LoadNetwork(c.Context(), path)
	if err != nil {
		return none, err
	}
	names, dims, warnings := loaded.Describe()
	for _, warning := range warnings {
		c.warn("%s", warning)
	}
	net := &network{resource{typeName: "qnetwork", path: path}, loaded}
	widths, err := value.IntVector(dims...)
	net.fields.Set("nodes", cellOfStrings(names))
	net.fields.Set("dims", widths)
	if left, right, err := loaded.Context(); err == nil {
		net.fields.Set("left_context", value.Int(left))
		net.fields.Set("right_context", value.Int(right))
	}
	return value.OfHost(net), err
}

func (c call) network() (Network, error) {
	if net, ok := c.args[0].Host().(*network); ok {
		return net.Network, nil
	}
	return nil, fmt.Errorf("the first argument must come from nnet3_load, but got %s", value.Describe(c.args[0]))
}

func networkInfo(c call, _ Speech) (value.Value, error) {
	net, err := c.network()
	if err != nil {
		return none, err
	}
	text, err := net.Info()
	return value.String(text), err
}

func computeRows(c call, _ Speech) (value.Value, error)      { return c.runNetwork(Network.Rows) }
func computeEmbedding(c call, _ Speech) (value.Value, error) { return c.runNetwork(Network.Embedding) }

func (c call) runNetwork(run func(Network, context.Context, NetworkRequest) (Floats, error)) (value.Value, error) {
	net, err := c.network()
	if err != nil {
		return none, err
	}
	request, err := c.networkRequest()
	if err != nil {
		return none, err
	}
	result, err := run(net, c.Context(), request)
	if err != nil {
		return none, err
	}
	return c.valueOfFloats(result)
}

func (c call) networkRequest() (r NetworkRequest, err error) {
	r.Features, err = floatsFrom("the features", c.args[1], false)
	for _, arg := range c.args[2:] {
		switch isText := arg.Kind() == value.StringKind; {
		case err != nil:
		case !isText && r.IVectors.Shape != nil:
			err = errors.New("there are two arguments for i-vectors")
		case !isText:
			r.IVectors, err = floatsFrom("the i-vectors", arg, true)
		case strings.HasPrefix(strings.TrimSpace(arg.Text()), "-") || arg.Text() == "":
			r.Options = append(r.Options, strings.Fields(arg.Text())...)
		case r.Node != "":
			err = fmt.Errorf("two nodes are named, %q and %q; an option starts with --", r.Node, arg.Text())
		default:
			r.Node = arg.Text()
		}
	}
	return r, err
}
