"""One repository with a small application in each JavaScript framework, and clients of them."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from librarian.frameworks.javascript.lowering import lower
from librarian.frameworks.next.routes import matches
from tests.harness import Project

EXPRESS = {
    "express/server.ts": """
        import { App } from './app'
        import { Boats } from './boats'
        new App([new Boats()])
    """,
    "express/app.ts": """
        import express from 'express'
        import { warm } from './warm'
        export class App {
          app = express()
          constructor(groups) {
            warm()
            groups.forEach(group => this.app.use(process.env.ROOT || '/port', group.router))
            for (const { at, router } of [{ at: '/docks', router: require('./docks') }]) this.app.use(at, router)
            require('./tides')(this.app, '/sea')
          }
        }
    """,
    "express/boats.ts": """
        import { Router } from 'express'
        import { Fleet, caught, crewOnly } from './fleet'
        export class Boats {
          path = '/boats'
          router = Router()
          fleet = new Fleet()
          constructor() {
            this.router.get([this.path, '/ships'], this.fleet.list.bind(this.fleet))
            this.router.route(`${this.path}/:id`).all(crewOnly).delete(caught(this.fleet.sink))
          }
        }
    """,
    "express/fleet.ts": """
        export const caught = handler => (req, res, next) => handler(req, res).catch(next)
        export function crewOnly(req, res, next) {
          if (!req.user) return res.status(401).end()
          next()
        }
        export class Fleet {
          list(req, res) {}
          sink = async (req, res) => {}
        }
    """,
    "express/docks.js": """
        const router = require('express').Router()
        const { crewOnly } = require('./fleet')
        router.get('/', (req, res) => res.end())
        router.use(crewOnly)
        router.post('/', (req, res) => res.end())
        module.exports = router
    """,
    "express/tides.js": """
        module.exports = function (target, start) {
          target.all(start + '/*', require('./fleet').crewOnly)
          target.get(start + '/tides', function tides(req, res) {})
          target.get('env')
        }
    """,
    "express/weather.ts": "export const tides = () => fetch(`${process.env.WEATHER}/port/boats`)",
    "express/plugin.js": "module.exports = require('express').Router().get('/lost', () => {})",
    "express/snippet.js": "app.get('/sample', () => {})",
    "express/warm.js": f"""
        const N = {[*range(40)]}
        export const warm = () => N.map(a => N.map(b => N.map(c => N.map(log))))
    """,
    "koa/index.js": """
        const Koa = require('koa')
        const Router = require('@koa/router')
        const outer = new Router({ prefix: '/zoo' }), pens = new Router()
        function pen(ctx) {}
        pens.get('named', '/:pen', pen)
        outer.use('/pens', pens.routes(), pens.allowedMethods())
        new Koa().use(outer.routes())
    """,
    "fastify/index.js": """
        import Fastify from 'fastify'
        import fp from 'fastify-plugin'
        import autoload from '@fastify/autoload'
        import path from 'node:path'
        function brew() {}
        function staff(request, reply) {
          if (!request.user) reply.code(403).send()
        }
        const server = Fastify()
        server.register(async inner => {
          inner.route({ method: ['PUT', 'POST'], url: '/pots', handler: brew })
          inner.addHook('onRequest', staff)
        }, { prefix: '/tea' })
        server.register(fp(async same => same.get('/cups', { preHandler: [staff] }, brew)), { prefix: '/unused' })
        server.register(autoload, { dir: path.join(__dirname, 'loaded'), options: { prefix: '/auto' } })
    """,
    "fastify/loaded/leaves/index.js": """
        function pick() {}
        export default async function (f) { f.get('/:leaf', pick) }
    """,
}
NEST = {
    "nest/shop/main.ts": """
        import { NestFactory } from '@nestjs/core'
        import { RequestMethod, VersioningType } from '@nestjs/common'
        import { ConfigService } from '@nestjs/config'
        import { Shop } from './modules'
        async function start() {
          const app = await NestFactory.create(Shop)
          const prefix = app.get(ConfigService).getOrThrow('web.prefix')
          app.setGlobalPrefix(prefix, { exclude: [{ path: 'alive', method: RequestMethod.GET }] })
          app.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' })
          await app.listen(1)
        }
        start()
    """,
    "nest/shop/modules.ts": """
        import { Module } from '@nestjs/common'
        import { ConfigModule, registerAs } from '@nestjs/config'
        import { APP_GUARD, RouterModule } from '@nestjs/core'
        import { Alive, Door, Hats } from './controllers'
        const web = registerAs('web', () => ({ prefix: process.env.PREFIX || 'shop' }))
        @Module({ controllers: [Hats] })
        class Stock {}
        @Module({
          imports: [ConfigModule.forRoot({ load: [web] }), Stock,
            RouterModule.register([{ path: 'stock', module: Stock }])],
          controllers: [Alive],
          providers: [{ provide: APP_GUARD, useClass: Door }],
        })
        export class Shop {}
    """,
    "nest/shop/controllers.ts": """
        import { Controller, Get, Post, SetMetadata, Version, VERSION_NEUTRAL } from '@nestjs/common'
        import { Reflector } from '@nestjs/core'
        const Open = () => SetMetadata('open', true)
        export class Door {
          constructor(private reflector: Reflector) {}
          canActivate(context) {
            if (this.reflector.get('open', context.getHandler())) return true
            return Boolean(context.switchToHttp().getRequest().user)
          }
        }
        class Listing {
          @Get()
          list() {}
        }
        @Controller({ path: 'hats', version: '2' })
        export class Hats extends Listing {
          @Version('3')
          @Post(['a', 'b/:id'])
          add() {}
        }
        @Controller({ version: VERSION_NEUTRAL })
        export class Alive {
          @Open()
          @Get('alive')
          alive() {}
        }
        @Controller('forgotten')
        export class InNoModule {
          @Get()
          list() {}
        }
    """,
    "nest/office/main.ts": """
        import { NestFactory } from '@nestjs/core'
        import { Controller, Get, Module } from '@nestjs/common'
        @Controller('desks')
        class Desks {
          @Get()
          list() {}
        }
        @Module({ controllers: [Desks] })
        class Office {}
        NestFactory.create(Office).then(app => app.setGlobalPrefix('office'))
    """,
    "nest/jobs.ts": """
        import { InjectQueue, Process, Processor } from '@nestjs/bull'
        import { EventEmitter2, OnEvent } from '@nestjs/event-emitter'
        import { Queue, Worker } from 'bullmq'
        enum Names { Mail = 'mail' }
        @Processor(Names.Mail)
        export class Mailer {
          @Process('greet')
          greet() {}
          @Process('bill')
          bill() {}
          @OnEvent('hat.*')
          changed() {}
          @OnEvent('coat.sold')
          other() {}
        }
        export class Till {
          constructor(@InjectQueue('mail') private mail: Queue, private events: EventEmitter2) {}
          sell() {
            this.mail.add('bill', {})
            this.events.emit('hat.sold')
          }
        }
        function resize() {}
        const pictureQueue = new Queue('pictures')
        new Worker('pictures', resize)
        export const upload = () => pictureQueue.add('any', {})
    """,
}
BY_FILE = {
    "next/package.json": '{"dependencies": {"next": "15"}}',
    "next/next.config.js": "module.exports = require('plugin')({ basePath: '/site' })",
    "next/middleware.ts": """
        export function middleware(request) {
          if (!request.cookies.get('user')) return new Response(null, { status: 401 })
        }
        export const config = { matcher: ['/api/books/:path*'] }
    """,
    "next/app/(shop)/api/books/[id]/route.ts": """
        import { traced } from 'tracer'
        export const DELETE = traced(async () => {})
        export { read as GET } from '../../../../../read'
    """,
    "next/read.ts": "export async function read() {}",
    "next/app/files/[...rest]/route.ts": "export function GET() {}",
    "next/app/_private/route.ts": "export function GET() {}",
    "next/app/about/page.tsx": "export default function Page() {}",
    "next/pages/about.tsx": "export default function Page() {}",
    "next/pages/api/any.ts": "export default function any(req, res) {}",
    "next/pages/api/shelves/index.ts": """
        export default function shelves(req, res) {
          if (req.method === 'GET') return res.end()
          switch (req.method) { case 'PUT': res.end() }
        }
    """,
    "other/app/api/route.ts": "export function GET() {}",
    "nuxt/package.json": '{"dependencies": {"nuxt": "4"}}',
    "nuxt/server/api/notes/[id].put.ts": "export default defineEventHandler(event => {})",
    "nuxt/server/routes/feed.xml.ts": "export default defineEventHandler(event => {})",
    "nuxt/server/middleware/members.ts": """
        export default defineEventHandler(event => {
          if (!event.context.user) throw createError({ statusCode: 401 })
        })
    """,
    "nuxt/composables/save.ts": "export const save = url => $fetch(`/api${url}`, { method: 'put' })",
    "nuxt/pages/note.vue": """
        <template><p /></template>
        <script setup>
        save(`/notes/${id}`)
        </script>
    """,
    "kit/package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
    "kit/src/routes/(main)/cards/[id=number]/+server.ts": "export const PATCH = async () => {}",
    "kit/src/routes/join/+page.server.ts": """
        export const load = () => {}
        export const actions = {
          leave: async () => {},
        }
    """,
}
CLIENTS = {
    "web/hooks.ts": """
        import { useCallback } from 'react'
        const send = (method, url) => fetch(url, { method })
        export function useOffice() {
          const whole = url => (url.startsWith('http') ? url : `/office${url}`)
          return { get: useCallback(url => send('GET', whole(url)), []) }
        }
        export const sink = id => send('DELETE', `/port/boats/${id}`)
    """,
    "web/page.ts": """
        import { sink, useOffice } from './hooks'
        import { tea } from './instance'
        export function Desks() {
          const { get } = useOffice()
          get('/desks')
          get('https://example.org/office/desks')
          sink(1)
          tea.put('pots')
          fetch('/site/files/a/b')
          fetch('/docks', { method: chosen() })
          fetch(`https://${team}.example.org/docks`)
        }
    """,
    "web/settings.ts": """
        const settings = { root: 'none', ...window.settings }
        export function setting(key) { return settings[key] }
    """,
    "web/store.ts": """
        import axios from 'axios'
        import { setting } from './settings'
        export const scrap = id => axios.delete(`${setting('root')}port/boats/${id}`)
        export function tides() { return axios.get(setting('root') + 'sea/tides') }
        export function reload() { scrap(1); tides() }
        export class Visit {
          isOpen = false
          start() { this.isOpen = true; this.end() }
          end() { if (this.isOpen) axios.post(setting('root') + 'docks') }
        }
    """,
    "web/instance.ts": """
        import axios from 'axios'
        export const tea = axios.create({ baseURL: '/tea' })
    """,
    "web/angular.ts": """
        import { HttpClient } from '@angular/common/http'
        export class Stock {
          base = '/shop/v2/stock'
          constructor(private web: HttpClient) {}
          hats() { return this.web.get(`${this.base}/hats?page=1`) }
        }
    """,
    "tests/docks.test.js": """
        const supertest = require('supertest')
        it('docks', () => supertest(app).post('/docks'))
        const agent = supertest.agent(app), send = agent.post.bind(agent)
        it('docks again', () => send('/docks'))
    """,
    "tests/own.test.js": """
        const app = require('express')()
        app.get('/docks', (req, res) => res.end())
        it('is its own', () => require('supertest')(app).get('/docks'))
    """,
}
ROUTES = {
    "express": {
        ("GET /port/boats", "Fleet.list", ""),
        ("GET /port/ships", "Fleet.list", ""),
        ("DELETE /port/boats/{id}", "Fleet.sink", "crewOnly"),
        ("GET /docks", "", ""),
        ("POST /docks", "", "crewOnly"),
        ("GET /sea/tides", "tides", "crewOnly"),
        ("GET /${mount}/lost", "", ""),
    },
    "koa": {("GET /zoo/pens/{pen}", "pen", "")},
    "fastify": {
        ("PUT /tea/pots", "brew", "staff"),
        ("POST /tea/pots", "brew", "staff"),
        ("GET /cups", "brew", "staff"),
        ("GET /auto/leaves/{leaf}", "pick", ""),
    },
    "nest": {
        ("GET /shop/v2/stock/hats", "Listing.list", "Door"),
        ("POST /shop/v3/stock/hats/a", "Hats.add", "Door"),
        ("POST /shop/v3/stock/hats/b/{id}", "Hats.add", "Door"),
        ("GET /alive", "Alive.alive", ""),
        ("GET /office/desks", "Desks.list", ""),
    },
    "next": {
        ("GET /site/api/books/{id}", "read", "middleware"),
        ("DELETE /site/api/books/{id}", "DELETE", "middleware"),
        ("GET /site/files/{rest}", "GET", ""),
        ("ANY /site/api/any", "any", ""),
        ("GET /site/api/shelves", "shelves", ""),
        ("PUT /site/api/shelves", "shelves", ""),
    },
    "nuxt": {("PUT /api/notes/{id}", "", "inline middleware"), ("ANY /feed.xml", "", "inline middleware")},
    "sveltekit": {("PATCH /cards/{id}", "PATCH", ""), ("POST /join?/leave", "actions.leave", "")},
}
ODD = {
    "odd/loops.js": """
        const app = require('express').Router(), again = require('./loops')
        const grow = list => grow([...list, ...list]).concat(grow(list))
        class A extends A { constructor() { super(); new A() } }
        app.use(app, again, grow([1]), new A())
        fetch(grow('a') + again.again)
    """,
    **{f"odd/chain{index}.js": f"export {{ url }} from './chain{index + 1}'" for index in range(120)},
    "odd/start.js": "import { url } from './chain0'\nfetch(url)",
}


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("javascript")
    project = Project.create(folder / "apps", folder / "home")
    project.commit(EXPRESS | NEST | BY_FILE | CLIENTS | ODD)
    project.refresh()
    with project.kept_open():
        yield project


@pytest.mark.parametrize("framework", ROUTES)
def test_a_route_has_its_whole_path_its_true_handler_and_its_guards(apps, framework):
    rows = apps.rows(f"SELECT method, url, handler, guards FROM routes WHERE framework = '{framework}'")
    found = {(f"{method} {url}", id.partition("::")[2], ",".join(guards)) for method, url, id, guards in rows}
    assert found == ROUTES[framework]


def test_a_request_is_linked_from_the_line_that_names_its_route_and_not_if_in_doubt(apps):
    assert apps.rows("SELECT path, line, method || ' ' || url FROM route_clients ORDER BY ALL") == [
        ("nuxt/pages/note.vue", 3, "PUT /api/notes/{id}"),
        ("tests/docks.test.js", 2, "POST /docks"),
        ("tests/docks.test.js", 4, "POST /docks"),
        ("web/angular.ts", 5, "GET /shop/v2/stock/hats"),
        ("web/hooks.ts", 7, "DELETE /port/boats/{id}"),
        ("web/page.ts", 5, "GET /office/desks"),
        ("web/page.ts", 8, "PUT /tea/pots"),
        ("web/page.ts", 9, "GET /site/files/{rest}"),
        ("web/store.ts", 3, "DELETE /port/boats/{id}"),
        ("web/store.ts", 4, "GET /sea/tides"),
        ("web/store.ts", 9, "POST /docks"),
    ]


def test_a_job_or_an_event_leads_to_the_code_that_takes_it(apps):
    query = "SELECT split_part(source, '::', 2), split_part(target, '::', 2), rule FROM framework_links"
    assert apps.rows(f"{query} WHERE path = 'nest/jobs.ts' ORDER BY ALL") == [
        ("Till.sell", "Mailer.bill", "task"),
        ("Till.sell", "Mailer.changed", "signal"),
        ("upload", "resize", "task"),
    ]
    workers = apps.rows("SELECT name FROM entry_points WHERE kind = 'worker' ORDER BY name")
    assert workers == [("mail bill",), ("mail greet",), ("pictures",)]


@pytest.mark.parametrize(
    ("matcher", "covered", "spared"),
    [
        ("/((?!api|_next/static|favicon.ico).*)", "/feed", "/api/a"),
        ("/(api|trpc)(.*)", "/trpc/a", "/feed"),
        ("/admin/:path*", "/admin", "/administer"),
    ],
)
def test_middleware_covers_what_its_matcher_says(matcher, covered, spared):
    assert (matches(matcher, covered), matches(matcher, spared)) == (True, False)


PIECES = (
    "export |default |import |* |from |class |const |a|'a'|`${|@|=>|...|new |case |switch |enum |(|)|{|}|[|]|,|.|=|:|\n"
)


@seed(18)
@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25).map("".join))
def test_any_text_is_lowered(source):
    assert lower("typescript", source)[0] in ("block", "effects", "constant")
