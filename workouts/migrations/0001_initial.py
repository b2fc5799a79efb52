import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="BestEstimate",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "account",
                        "exercise_key",
                        "started",
                        "workout",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("exercise_key", models.BigIntegerField()),
                ("started", models.BigIntegerField()),
                ("workout", models.BigIntegerField()),
                ("estimate", models.FloatField()),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DayTotal",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "account", "day", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("day", models.DateField()),
                ("sessions", models.IntegerField()),
                ("sets", models.BigIntegerField()),
                ("reps", models.BigIntegerField()),
                ("volume_kg", models.FloatField()),
                ("duration_seconds", models.BigIntegerField()),
                ("untimed_sessions", models.IntegerField()),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exercise",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "account",
                        "workout",
                        "id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("workout", models.BigIntegerField()),
                ("id", models.IntegerField()),
                ("name", models.TextField()),
                ("memo", models.TextField()),
                ("superset", models.IntegerField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExerciseDay",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "account",
                        "day",
                        "exercise_key",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("day", models.DateField()),
                ("exercise_key", models.BigIntegerField()),
                ("volume_kg", models.FloatField()),
                ("bests", models.TextField()),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExerciseYear",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "account",
                        "year",
                        "exercise_key",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("year", models.IntegerField()),
                ("exercise_key", models.BigIntegerField()),
                ("bests", models.TextField()),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Set",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "account",
                        "workout",
                        "exercise",
                        "id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("workout", models.BigIntegerField()),
                ("exercise", models.IntegerField()),
                ("id", models.IntegerField()),
                ("type", models.TextField()),
                ("weight", models.FloatField(null=True)),
                ("unit", models.TextField()),
                ("reps", models.IntegerField(null=True)),
                ("rpe", models.FloatField(null=True)),
                ("distance_meters", models.FloatField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("rest_seconds", models.FloatField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workout",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False, verbose_name="sessionId")),
                (
                    "number",
                    models.BigIntegerField(
                        help_text="The position of its first event: a short key for its children."
                    ),
                ),
                ("source_ref", models.TextField(verbose_name="sourceRef")),
                ("revision", models.IntegerField()),
                ("position", models.BigIntegerField()),
                ("deleted", models.BooleanField()),
                ("status", models.TextField(null=True)),
                ("title", models.TextField(blank=True)),
                ("started_at", models.TextField(null=True)),
                ("ended_at", models.TextField(null=True)),
                ("started", models.BigIntegerField(help_text="Microseconds since 1970.", null=True)),
                ("day", models.DateField(null=True)),
                ("exercise_count", models.IntegerField()),
                ("set_count", models.IntegerField()),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["account", "position"], name="workout_feed"),
                    models.Index(models.F("account") + 0, "started", "number", name="workout_by_start"),
                    models.Index(
                        models.F("account") + 0,
                        "started",
                        "number",
                        condition=models.Q(("status", "planned")),
                        name="plan_by_start",
                    ),
                ],
            },
        ),
    ]
