package hops

// A Product is one kind of proxy, gateway or relay: how it shows itself, and the settings that fix a stream behind it.
// Each fix completes a sentence such as "In nginx, …", and is empty if the product has no such setting.
type Product struct {
	Name string

	words   []string // its names in the values of Server, Via or X-Powered-By; they may have hyphens
	headers []string // the headers that only it sends; one that ends in a hyphen is a prefix
	host    string   // the ending of the host names that it is served at, if it may send no header

	Buffering, Compression, Timeouts string
}

// The products that a stream's timing can point to when no header names them.
var (
	Nginx = &Product{
		Name: "nginx", words: []string{"nginx", "openresty"},
		Buffering:   "set proxy_buffering off and proxy_http_version 1.1, or have the app send X-Accel-Buffering: no",
		Compression: "set gzip off for this location",
		Timeouts:    "raise proxy_read_timeout, which allows 60 s of silence",
	}
	HAProxy = &Product{
		Name: "HAProxy", words: []string{"haproxy"},
		Buffering:   "add option http-no-delay",
		Compression: "take text/event-stream out of compression type",
		Timeouts:    "raise timeout server and timeout client",
	}
	Traefik = &Product{
		Name: "Traefik", words: []string{"traefik"},
		Buffering:   "take the buffering middleware off the route",
		Compression: "add text/event-stream to the compress middleware's excludedContentTypes",
		Timeouts:    "set the entry point's respondingTimeouts.writeTimeout to 0",
	}
	Python = &Product{
		Name: "Python", words: []string{"python", "uvicorn", "gunicorn", "hypercorn", "werkzeug", "aiohttp"},
		Buffering:   "relay with stream=True and iter_content(None), and not with read(n) or iter_lines()",
		Compression: "keep GZipMiddleware off the route, or use Starlette 0.46 or later",
		Timeouts:    "raise the upstream client's read timeout, and gunicorn's --timeout for sync workers",
	}
	// IngressNginx removes Server, and holds nothing back unless it is told to.
	IngressNginx = &Product{
		Name:     "ingress-nginx",
		Timeouts: "raise the annotation proxy-read-timeout, which allows 60 s of silence",
	}
	Go = &Product{
		Name:        "Go",
		Buffering:   "remove http.TimeoutHandler, and give each ResponseWriter wrapper a Flush or Unwrap method",
		Compression: "flush the gzip writer after each event",
		Timeouts:    "set http.Server's WriteTimeout and http.Client's Timeout to 0",
	}
)

// unnamed stands for an entry of Via that names no product, which is most often a host's name.
var unnamed = &Product{Name: "an unnamed proxy", words: []string{"unnamed"}}

var products = []*Product{
	Nginx, HAProxy, Traefik, Python, Go,
	{
		Name: "Caddy", words: []string{"caddy"},
		Buffering:   "remove response_buffers from reverse_proxy",
		Compression: "keep this path out of encode",
		Timeouts:    "raise the transport's read_timeout, and the server's write timeout",
	},
	{
		Name: "Apache", words: []string{"apache"},
		Buffering:   "remove the BUFFER output filter; for FastCGI or AJP, set flushpackets=on",
		Compression: "add SetEnv no-gzip 1 for this location",
		Timeouts:    "raise ProxyTimeout, or timeout= on ProxyPass",
	},
	{
		Name: "Varnish", words: []string{"varnish"}, headers: []string{"x-varnish"},
		Buffering:   "set beresp.do_stream = true",
		Compression: "set beresp.do_gzip = false, since it ignores no-transform",
		Timeouts:    "raise between_bytes_timeout and first_byte_timeout, which allow 60 s of silence",
	},
	{
		Name: "Envoy", words: []string{"envoy"}, headers: []string{"x-envoy-"},
		Buffering:   "keep filters that read the whole response, such as ext_proc in BUFFERED mode, off the route",
		Compression: "take text/event-stream out of the compressor's content_type",
		Timeouts:    "set the route's timeout, 15 s for the whole reply, to 0s, and raise stream_idle_timeout",
	},
	{
		Name: "Kong", words: []string{"kong"}, headers: []string{"x-kong-"},
		Buffering: "set response_buffering to false on the route",
		Timeouts:  "raise the service's read_timeout, which allows 60 s of silence",
	},
	{
		Name: "Cloudflare", words: []string{"cloudflare"}, headers: []string{"cf-ray"},
		Buffering:   "set Response Body Buffering to None in a Configuration Rule, and send the type text/event-stream",
		Compression: "have the origin send Cache-Control: no-transform",
		Timeouts:    "send heartbeat comments, since its Proxy Read Timeout allows about two minutes of silence",
	},
	{
		Name: "CloudFront", words: []string{"cloudfront"}, headers: []string{"x-amz-cf-id"},
		Compression: "turn Compress off in the cache behaviour",
		Timeouts:    "raise OriginReadTimeout, which allows 30 s of silence",
	},
	{
		Name: "Express", words: []string{"express"},
		Buffering:   "call res.write() for each piece as it comes",
		Compression: "call res.flush() after each write, or keep compression() off the route",
		Timeouts:    "raise server.timeout if it is set, and the time-outs of the upstream fetch",
	},
	{
		Name: "Next.js", words: []string{"next.js"}, headers: []string{"x-nextjs-"},
		Buffering:   "return the Response with its stream first, and write to it afterwards",
		Compression: "set compress: false in next.config.js",
		Timeouts:    "raise the route's maxDuration, or for a rewrite experimental.proxyTimeout, which is 30 s",
	},
	{
		// The AI SDK sends x-vercel-ai- headers wherever it runs.
		Name: "Vercel", words: []string{"vercel"}, headers: []string{"x-vercel-id", "x-vercel-cache", "x-vercel-error"},
		Timeouts: "raise the function's maxDuration",
	},
	{
		Name: "AWS API Gateway", headers: []string{"x-amz-apigw-id", "apigw-requestid"},
		Buffering: "set the integration's responseTransferMode to STREAM, which only a REST API has",
		Timeouts:  "raise the integration's timeoutInMillis, which allows about 30 s",
	},
	{
		Name: "Azure API Management", headers: []string{"ocp-apim-apiid"}, host: ".azure-api.net",
		Buffering: `set buffer-response="false" in the forward-request policy`,
		Timeouts:  "send heartbeat comments, since it allows 4 minutes of silence",
	},
	{
		Name: "Azure Application Gateway", words: []string{"azure-application-gateway"},
		Buffering: "switch the response buffer off",
		Timeouts:  "raise the request time-out in the backend settings",
	},
	{
		Name: "IIS", words: []string{"iis", "arr"},
		Buffering: "set Application Request Routing's response buffer threshold to 0",
		Timeouts:  "raise the time-out in Application Request Routing's proxy settings",
	},
	{
		Name: "LiteLLM", headers: []string{"x-litellm-"},
		Buffering: "look for a post_call guardrail, which may hold the reply until it has read it all",
		Timeouts:  "raise timeout and stream_timeout",
	},
}

// vendorHosts are the suffixes of the host names at which a vendor runs the whole path itself.
var vendorHosts = []string{
	"api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com", "aiplatform.googleapis.com",
	"api.cohere.com", "openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com", "openrouter.ai",
	"api.groq.com", "api.deepseek.com", "api.mistral.ai", "api.x.ai", "api.together.ai", "api.together.xyz",
	"api.cerebras.ai", "api.fireworks.ai", "api.perplexity.ai", "api.moonshot.ai", "api.moonshot.cn",
	"dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com", "ark.cn-beijing.volces.com", "open.bigmodel.cn",
	"api.z.ai", "api.sambanova.ai", "api.deepinfra.com", "integrate.api.nvidia.com", "router.huggingface.co",
}
