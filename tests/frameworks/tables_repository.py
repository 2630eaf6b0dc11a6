"""A small application for each ORM, all in one repository."""

PRISMA = {
    "prisma/schema.prisma": """
        model Kiosk {
          id       Int     @id
          isOpen   Boolean @map("is_open")
          snacks   Snack[]
          @@map("kiosks")
        }
        model Snack {
          id      Int   @id
          label   String
          kioskId Int
          kiosk   Kiosk @relation(fields: [kioskId], references: [id])
        }
    """,
    "prisma/store.ts": """
        import wrapper from './client'
        export function findKiosk(id) { return wrapper.inner.kiosk.findUnique({ where: { id } }) }
        export function changeKiosk(id, data) {
          return wrapper.inner.$transaction(tx => tx.kiosk.update({ where: { id }, data }))
        }
        export const stock = () => wrapper.inner.kiosk.create({ data: { snacks: { create: { id: 1 } } } })
        export const menu = () => wrapper.inner.kiosk.findMany({ include: { snacks: { select: { label: true } } } })
    """,
    "prisma/pages.ts": """
        import { changeKiosk, findKiosk } from './store'
        export const shut = (id) => changeKiosk(id, { isOpen: false })
        export async function sign(id) { const { isOpen } = await findKiosk(id); return isOpen }
        export const badge = (row) => row.isOpen
        export const sorted = (list) => list.by('isOpen', 'label')
        export const forget = (cache) => cache.kiosk.delete('key')
    """,
}

DJANGO = {
    "dj/library/__init__.py": "",
    "dj/library/apps.py": "from django.apps import AppConfig\nclass Config(AppConfig):\n    label = 'lib'\n",
    "dj/library/models.py": """
        from django.db import models
        class Dated(models.Model):
            added = models.DateField()
            class Meta:
                abstract = True
        class Shelf(Dated):
            room = models.CharField(db_column="room_name")
            class Meta:
                db_table = "shelving"
        class Volume(Dated):
            shelf = models.ForeignKey(Shelf, models.CASCADE, related_name="volumes")
            lent = models.BooleanField()
        class LentVolume(Volume):
            class Meta:
                proxy = True
        class Atlas(Volume):
            scale = models.IntegerField()
        class Weight(models.Func):
            output_field = models.FloatField()
    """,
    "dj/library/views.py": """
        from .models import LentVolume, Shelf, Volume
        def in_rooms(rooms):
            return Volume.objects.filter(shelf__room__in=rooms).order_by("-added")
        def take_back():
            LentVolume.objects.filter(lent=True).update(lent=False)
        def loans(shelf: Shelf):
            return [one.lent for one in shelf.volumes.all()]
        class ShelfForm:
            class Meta:
                model = Shelf
                fields = ["room"]
    """,
    "dj/library/migrations/0002_lent.py": """
        from django.db import migrations, models
        class Migration(migrations.Migration):
            operations = [migrations.AddField(model_name="volume", name="lent", field=models.BooleanField())]
    """,
}

SQLALCHEMY = {
    "sa/fleet.py": """
        from flask_sqlalchemy import SQLAlchemy
        from sqlalchemy import select
        db = SQLAlchemy()
        crews = db.Table("crews", db.Column("vessel_id", db.ForeignKey("sea_vessel.id")))
        class SeaVessel(db.Model):
            id = db.Column(db.Integer, primary_key=True)
            flag = db.Column("flag_code", db.String)
        class Ferry(SeaVessel):
            seats = db.Column(db.Integer)
        class Tanker(SeaVessel):
            id = db.Column(db.ForeignKey("sea_vessel.id"), primary_key=True)
        def flagged(flag):
            return db.session.scalars(select(SeaVessel).where(SeaVessel.flag == flag))
        def refit():
            Ferry.query.first().seats = 9
    """,
    "sm/bakery.py": """
        from sqlmodel import Field, SQLModel
        class Order(SQLModel):
            weight: int
        class Loaf(Order, table=True):
            id: int = Field(primary_key=True)
            baker: str
        class Receipt(Order): ...
        class Oven(SQLModel, table=True):
            id: int = Field(primary_key=True)
        def bake(session, order: Order):
            loaf = Loaf.model_validate(order, update={"baker": "me"})
            session.add(loaf)
        def open_shop(session, order: Order):
            session.add_all([Oven(), Loaf.from_orm(order)])
        def hand_over(loaf: Loaf):
            loaf.sqlmodel_update({"baker": "you"})
        def quote(session, loaf: Loaf):
            session.add(Receipt.model_validate(loaf))
    """,
    "sa/revisions/zz_first.py": """
        from alembic import op
        import sqlalchemy as sa
        revision = "zz"
        def upgrade():
            op.create_table("docks", sa.Column("id", sa.Integer, primary_key=True), sa.Column("depth", sa.Integer))
            op.create_table("buoys", sa.Column("id", sa.Integer))
        def downgrade():
            op.drop_table("docks")
    """,
    "sa/revisions/aa_second.py": """
        from alembic import op
        from sa.fleet import db
        class OldVessel(db.Model):
            id = db.Column(db.Integer, primary_key=True)
        revision = "aa"
        down_revision = "zz"
        def upgrade():
            op.drop_table("buoys")
            with op.batch_alter_table("docks") as batch:
                batch.alter_column("depth", new_column_name="draught")
            op.rename_table("docks", "berths")
    """,
}

RAILS = {
    "rb/db/migrate/1_start.rb": """
        class Start < ActiveRecord::Migration[7.0]
          def up
            create_table :people do |t|
              t.string :nick, :mail
            end
            create_table :garden_plots do |t|
              t.references :person, foreign_key: true
              t.boolean :weeded
            end
            create_table :sheds
          end
          def down
            drop_table :people
          end
        end
    """,
    "rb/db/migrate/2_tidy.rb": """
        class Tidy < ActiveRecord::Migration[7.0]
          def change
            rename_column :people, :nick, :handle
            remove_column :people, :mail, :string
            drop_table :sheds
          end
        end
    """,
    "rb/app/models/all.rb": """
        class Person < ApplicationRecord
          has_many :plots, class_name: "Garden::Plot"
          def greeting = "Hello #{handle}"
          def untidy = plots.where(weeded: false)
        end
        class Warden < Person; end
        class Shed < ApplicationRecord; end
        module Garden
          def self.table_name_prefix = "garden_"
          class Plot < ApplicationRecord; end
        end
    """,
    "rb/app/jobs/rota.rb": """
        class Rota
          def rename = Warden.find(1).update!(handle: "w")
          def sorted = Garden::Plot.order("#{Person.table_name}.handle DESC")
          def tidy? = Garden::Plot.all.all? { |one| one.weeded? }
        end
    """,
}

LARAVEL = {
    "php/database/migrations/2020_01_01_start.php": """
        <?php
        use Illuminate\\Support\\Facades\\Schema;
        return new class {
            public function up() {
                Schema::dropIfExists('recipes');
                Schema::create('recipes', function ($table) { $table->id(); $table->string('dish')->unique(); });
                Schema::create('cooks', function ($table) { $table->foreignId('recipe_id')->constrained(); });
                $soften = function ($table) { $table->softDeletes(); };
                foreach (['recipes', 'cooks'] as $name) { Schema::table($name, $soften); }
                Schema::rename('cooks', 'kitchen_staff');
            }
            public function down() { Schema::drop('recipes'); }
        };
    """,
    "php/app/Models.php": """
        <?php
        use Illuminate\\Database\\Eloquent\\Model;
        class Recipe extends Model { protected $hidden = ['deleted_at']; }
        class Cook extends Model {
            protected $table = 'kitchen_staff';
            public function scopeIdle($query) { return $query->whereNull('recipe_id'); }
            public function recipe() { return $this->belongsTo(Recipe::class); }
        }
        function named() { return Recipe::query()->where('dish', 'id')->first(); }
        function special(Cook $cook) { return $cook->recipe->dish; }
        function dismiss() { DB::table('kitchen_staff')->delete(); }
    """,
}

JPA = {
    "java/Band.java": """
        import jakarta.persistence.*;
        import org.springframework.data.jpa.repository.*;
        @MappedSuperclass class Keyed { @Id Long id; }
        @Embeddable class Place { String homeTown; }
        @Entity class BrassBand extends Keyed {
            static int count;
            String stageName;
            @Embedded Place place;
            @OneToMany @JoinColumn(name = "encore_of") List<Tune> encores;
            @ManyToMany @JoinTable(name = "band_tunes", joinColumns = @JoinColumn(name = "band_id"))
            Set<Tune> tunes;
        }
        @Entity @Table(name = "tunes") class Tune extends Keyed { @ManyToOne BrassBand author; }
        @Entity @SecondaryTable(name = "drills")
        class March extends Tune { int tempo; @Column(table = "drills") int steps; }
        interface Bands extends JpaRepository<BrassBand, Long> {
            BrassBand findByStageNameLike(String name);
            @Query("SELECT t FROM Tune t WHERE t.tempo > 100") List<Tune> quick();
        }
        class Booking {
            Bands bands;
            void find() { bands.findByStageNameLike("a"); }
            void cancel() { bands.deleteById(1L); }
        }
    """,
    "java/changelog/1_venues.xml": """
        <databaseChangeLog><changeSet>
          <createTable tableName="venues">
            <column name="id"><constraints primaryKey="true"/></column>
            <column name="size"/>
          </createTable>
          <renameColumn tableName="venues" oldColumnName="size" newColumnName="capacity"/>
          <rollback><dropTable tableName="venues"/></rollback>
        </changeSet></databaseChangeLog>
    """,
}

GO = {
    "go/go.mod": "module example.com/zoo\n",
    "go/zoo.go": """
        package zoo
        import "gorm.io/gorm"
        type Keeper struct {
            ID      uint
            HTTPKey string
            Animals []Animal `gorm:"many2many:care"`
        }
        type Animal struct {
            ID   uint
            Kind string `gorm:"column:species"`
            Mood string `gorm:"-"`
        }
        type Tally struct { Total int `gorm:"column:total"` }
        func (Animal) TableName() string { return "beasts" }
        func Start(db *gorm.DB) { db.AutoMigrate(new(Keeper)) }
        func Cats(db *gorm.DB) (all []Animal) {
            var found []Animal
            db.Where("species = ?", "cat").Find(&found)
            return found
        }
        func Hire(db *gorm.DB) { db.Create(&Keeper{HTTPKey: "k"}) }
    """,
    "go/feed.go": """
        package zoo
        const meals = "meals"
        func prepare(db DB) {
            db.Exec(`-- The first try.
                CREATE TABLE snacks_old (id int);
                CREATE TABLE dinners (id int PRIMARY KEY, grams int, beast int REFERENCES beasts (id));
                DROP TABLE snacks_old; ALTER TABLE dinners RENAME TO meals`)
        }
        func reset(db DB) { db.Exec("DROP TABLE meals") }
        func heavy(db DB) {
            db.Query(`SELECT b.species FROM ` + meals + ` m
                JOIN beasts AS b ON b.id = m.beast
                WHERE grams > 9`)
        }
        func halve(db DB) { db.Exec("update meals set grams = 1 where id = $1") }
        func voteDown(db DB) { db.Exec("DELETE FROM care WHERE keeper_id = 1") }
        func fail() string { return "create table failed" }
        func complain() string { return "Select one from meals to go on." }
    """,
}

SCRIPTS = {
    "ts/pilots.ts": """
        import { Column, Entity, JoinTable, ManyToMany, ManyToOne, PrimaryColumn, Repository } from 'typeorm'
        @Entity() export class AirField { @PrimaryColumn() code: string }
        @Entity({ name: 'pilots' }) export class Pilot {
          @PrimaryColumn() id: number
          @Column({ name: 'flown' }) hours: number
          @ManyToOne(() => AirField) home: AirField
          @ManyToMany(() => AirField) @JoinTable() visits: AirField[]
        }
        export class Roster {
          constructor(private pilots: Repository<Pilot>) {}
          novices() { return this.pilots.find({ where: { hours: 0 } }) }
          retire() { return this.pilots.delete(1) }
        }
    """,
    "ts/trams.ts": """
        import { integer, pgTable, pgTableCreator } from 'drizzle-orm/pg-core'
        const prefixed = pgTableCreator((name) => `city_${name}`)
        const keyed = { id: integer().primaryKey() }
        export const depots = prefixed('depot', { ...keyed })
        export const trams = pgTable('tram', { ...keyed, depotId: integer('depot_id').references(() => depots.id) })
        export const move = (db) => db.update(trams).set({ depotId: 2 })
        export async function where(db) { const [one] = await db.select().from(trams); return one.depotId }
    """,
    "js/package.json": '{"name": "js", "dependencies": {"knex": "3"}}',
    "js/migrations/1_lamps.js": """
        exports.up = (knex) => knex.schema.createTable('lamps', (t) => { t.increments(); t.integer('watts') })
        exports.down = (knex) => knex.schema.dropTable('lamps')
    """,
    "js/dim.js": "function dim(knex) { return knex('lamps').where('id', 1).update({ watts: 5 }) }\n",
}

FILES = PRISMA | DJANGO | SQLALCHEMY | RAILS | LARAVEL | JPA | GO | SCRIPTS
