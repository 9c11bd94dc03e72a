package client

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"tokbeat/probe/internal/transport"
)

// never stands for a limit that is not set.
const never = time.Duration(math.MaxInt64)

// withTimeouts returns a context that ends with its parent, or at either limit on time. resetIdle restarts the idle
// limit. However the parent ends, the cause is context.Canceled, so that only tokbeat's own limits are timeouts.
func (c *Client) withTimeouts(parent context.Context) (ctx context.Context, resetIdle func(), stop func(cause error)) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	detach := context.AfterFunc(parent, func() { cancel(context.Canceled) })
	cancelAfter := func(limit time.Duration, format string) *time.Timer {
		expire := func() { cancel(transport.TimeoutError(fmt.Sprintf(format, limit))) }
		return time.AfterFunc(cmp.Or(limit, never), expire)
	}
	whole := cancelAfter(c.options.Timeout, "the request took over %s, which is tokbeat's own --timeout")
	idle := cancelAfter(c.options.IdleTimeout, "nothing arrived for %s, which is tokbeat's own --idle-timeout")
	resetIdle = func() { idle.Reset(cmp.Or(c.options.IdleTimeout, never)) }
	return ctx, resetIdle, func(cause error) {
		detach()
		whole.Stop()
		idle.Stop()
		cancel(cause)
	}
}
