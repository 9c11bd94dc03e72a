package document

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

// An object has the fields of a JSON object that hold something. Their names are in lower case with no punctuation,
// because recorders write status_code, statusCode and StatusCode.
type object map[string]gjson.Result

var punctuation = strings.NewReplacer("_", "", "-", "", ":", "")

// objectOf returns an empty object for any other value.
func objectOf(value gjson.Result) object {
	fields := object{}
	if value.IsObject() {
		for name, field := range value.ForEach {
			if field.String() != "" && field.Raw != "[]" {
				fields[punctuation.Replace(strings.ToLower(name.Str))] = field
			}
		}
	}
	return fields
}

// get returns the first of some fields that the object has.
func (o object) get(names ...string) gjson.Result {
	if i := slices.IndexFunc(names, func(name string) bool { return o[name].Exists() }); i >= 0 {
		return o[names[i]]
	}
	return gjson.Result{}
}

func (o object) url() string {
	path := o.get("uri", "url", "path", "urlpath").Str
	if strings.HasPrefix(path, "/") {
		return o.get("scope", "origin", "baseurl").Str + path
	}
	return path
}

// status returns 0 unless the object has an HTTP status, as 200, "200 OK" or {"code": 200}.
func (o object) status() int {
	status := o.get("statuscode", "responsestatus", "status", "code")
	code, _, _ := strings.Cut(cmp.Or(status.Get("code").String(), status.String()), " ")
	if number, _ := strconv.Atoi(code); number >= 100 && number <= 599 {
		return number
	}
	return 0
}

func (o object) headers() gjson.Result {
	return o.get("responseheaders", "rawheaders", "headers", "header")
}

func (o object) body() gjson.Result {
	return o.get("responsebody", "parsedbody", "jsonbody", "bodybase64", "base64body", "chunks", "bodychunks", "events",
		"body", "bodyraw", "rawbody", "bodytext", "bodypatterns", "content", "text", "json", "data", "error")
}

// A savedExchange is a request and its response, each with the fields that a recorder has for it. Either may be empty.
type savedExchange struct{ request, response object }

// exchangeIn returns the exchange that an object is, if it is one.
func exchangeIn(o object) (saved savedExchange, found bool) {
	asked := o.get("request", "when", "req", "httprequest", "requestbody")
	answer := o.get("response", "then", "res", "httpresponse")
	request, response := objectOf(asked), objectOf(answer)
	isRequest := request.url() != "" || request["method"].Exists()
	isResponse := response.status() > 0 && (response.headers().Exists() || response.body().Exists()) ||
		isRequest && answer.IsObject() && o.status() == 0 && !probe.IsKnownMessage(answer.Raw)
	// What has no object of its own has its fields in this one.
	if !isRequest {
		request = object{"url": {Type: gjson.String, Str: o.url()}, "method": o["method"], "body": asked}
		if request["headers"] = o.get("reqheaders", "requestheaders"); answer.Exists() && !asked.Exists() {
			request["body"] = o["body"]
		}
	}
	if !isResponse {
		if response = maps.Clone(o); answer.Exists() {
			response["responsebody"] = answer
		}
	}
	hasParts := response.headers().Exists() || o["method"].Exists() && response.body().Exists()
	found = isRequest && request["method"].Exists() || isResponse ||
		hasParts && (response.status() > 0 || o["method"].Exists() && o.url() != "")
	return savedExchange{request, response}, found
}

// findExchanges goes by shape alone, so that it needs to know no recorder. A stream's body counts even with no status,
// but not in a list, where it may be one piece of a reply.
func findExchanges(value gjson.Result, depth int, isInList bool) (found []savedExchange) {
	const maxDepth = 6
	if value.Type == gjson.String && !isInList && isStreamBody(value) {
		return []savedExchange{{response: object{"body": value}}}
	} else if value.Type != gjson.JSON || depth > maxDepth {
		return nil
	}
	o := objectOf(value)
	if saved, isExchange := exchangeIn(o); isExchange || !isInList && isStreamBody(saved.response.body()) {
		return []savedExchange{saved}
	}
	if requests, responses := o["requests"], o["responses"]; requests.IsArray() && responses.IsArray() {
		asked, answers := requests.Array(), responses.Array()
		for i := range min(len(asked), len(answers)) {
			found = append(found, savedExchange{objectOf(asked[i]), objectOf(answers[i])})
		}
		return found
	}
	for _, member := range value.ForEach {
		found = append(found, findExchanges(member, depth+1, isInList || value.IsArray())...)
	}
	return found
}

// exchange takes one with no method for a POST.
func (s savedExchange) exchange() *exchange {
	request, response := s.request, s.response
	return &exchange{
		method:  cmp.Or(strings.ToUpper(request["method"].Str), http.MethodPost),
		request: newRequest(request.url(), headersOf(request.headers()), bodyOf(request.body())),
		response: probe.Response{
			Status:  response.status(),
			Proto:   response.get("proto", "httpversion").Str,
			Headers: headersOf(response.headers()),
		},
		body: bodyOf(response.body()),
	}
}
