package model

// The layouts of components' lines in a summary.
const (
	affineLayout           = dimsLayout
	attentionLayout        = dimsLayout
	batchNormLayout        = dimsLayout
	blockAffineLayout      = dimsLayout
	clipLayout             = dimsLayout
	compositeLayout        = dimsLayout
	constantFunctionLayout = dimsLayout
	constantLayout         = dimsLayout
	convolutionLayout      = dimsLayout
	dimsLayout             = ""
	dropoutLayout          = dimsLayout
	dropoutMaskLayout      = dimsLayout
	fixedAffineLayout      = dimsLayout
	fixedBiasLayout        = dimsLayout
	fixedScaleLayout       = dimsLayout
	generalDropoutLayout   = dimsLayout
	gruLayout              = dimsLayout
	linearLayout           = dimsLayout
	lstmLayout             = dimsLayout
	maxPoolLayout          = dimsLayout
	naturalAffineLayout    = dimsLayout
	naturalScaleLayout     = dimsLayout
	noOpLayout             = dimsLayout
	nonlinearLayout        = dimsLayout
	normalizeLayout        = dimsLayout
	offsetLayout           = dimsLayout
	outputGRULayout        = dimsLayout
	permuteLayout          = dimsLayout
	repeatedLayout         = dimsLayout
	rowConvolutionLayout   = dimsLayout
	scaleAndOffsetLayout   = dimsLayout
	scaleLayout            = dimsLayout
	sumBlockLayout         = dimsLayout
	tdnnLayout             = dimsLayout
	timeMaskLayout         = dimsLayout
	truncationLayout       = dimsLayout
)
