package live

import (
	"encoding/json"
	"image"
	"net/http"

	"github.com/blazar-lang/blazar/internal/array/imagefile"
	"github.com/blazar-lang/blazar/internal/figure"
)

// export answers with a file of a figure. The parameter view is a question whose kind is png or svg: an image
// comes whole, with the user's range and slice, and a plot with the user's limits and series.
func export(w http.ResponseWriter, r *http.Request, screen *figure.Screen) {
	var q question
	if json.Unmarshal([]byte(r.FormValue("view")), &q) != nil {
		http.Error(w, "This address names no figure.", http.StatusBadRequest)
		return
	}
	f, _ := screen.Figure(q.Figure)
	if f == nil {
		http.Error(w, "The figure has been closed.", http.StatusNotFound)
		return
	}
	if f.Image == nil {
		axes := q.axes(f)
		f.XLimits, f.YLimits = &axes.X, &figure.Range{Low: axes.Y.High, High: axes.Y.Low}
	}
	f = q.visible(f)
	// An error in writing means that the page has gone.
	w.Header().Set("Content-Disposition", "attachment")
	switch {
	case q.Kind == "svg" && f.Image == nil:
		w.Header().Set("Content-Type", "image/svg+xml")
		_ = f.WriteSVG(w)
	case q.Kind == "png":
		var picture image.Image
		if f.Image != nil {
			f.Image.Read(func() { picture = f.RenderPlane(f.Image.Plane(q.Cut), q.exposed(f.Image)) })
		} else {
			picture = f.Render()
		}
		w.Header().Set("Content-Type", "image/png")
		_ = imagefile.EncodePNG(r.Context(), w, picture)
	default:
		http.Error(w, "A plot can be exported as png or svg, and an image as png.", http.StatusBadRequest)
	}
}
