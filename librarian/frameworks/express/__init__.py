"""Express, and the routers that are built like its own: those of Koa, Hono and Fastify."""
