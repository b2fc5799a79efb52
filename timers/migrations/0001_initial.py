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
            name="Timer",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        help_text="Its record in the log: the account and the number.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("number", models.BigIntegerField(verbose_name="timer id")),
                ("kind", models.TextField()),
                ("deleted", models.BooleanField()),
                ("seconds", models.IntegerField(null=True)),
                ("name", models.TextField(blank=True)),
                ("steps", models.TextField(help_text="JSON.")),
                ("edited_at", models.BigIntegerField(help_text="Decides conflicts.")),
                ("rank", models.BigIntegerField(help_text="Decides the trim.")),
                ("updated_at", models.TextField()),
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
                    models.Index(
                        condition=models.Q(("deleted", False)),
                        fields=["account", "kind", "rank", "number"],
                        name="timer_live",
                    ),
                    models.Index(fields=["account"], name="timer_of_account"),
                ],
            },
        ),
    ]
