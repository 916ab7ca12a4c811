"""What several tests share: small Java, and a git repository to put it in."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bugsieve.java.source import Source

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "library"
START, DAY = 1_600_000_000, 86_400
BUG = "int sum(int[] all) { int n = 0; for (int i = 0; i <= all.length; i++) n += all[i]; return n; }"

SHOP = {
    "src/main/java/shop/cart/Cart.java": """package shop.cart;
public class Cart {
    private final java.util.List<Item> items = new java.util.ArrayList<>();
    public void addItem(Item item) { items.add(item); }
    public void removeItem(Item item) { items.remove(item); }
    public int subtotal() { return items.stream().mapToInt(item -> item.cents()).sum(); }
}
""",
    "src/main/java/shop/pay/PaymentGateway.java": """package shop.pay;
public class PaymentGateway {
    public void connect(String host) { open(host); }
    public void charge(Card card, int cents) {
        if (card.expired()) throw new IllegalStateException("The issuer declined this transaction");
        send(card, cents);
    }
    public void refund(Receipt receipt) { send(receipt.card(), -receipt.cents()); }
    class Retry { void run() { connect("backup"); } }
}
""",
    "src/main/java/shop/mail/Mailer.java": """package shop.mail;
public class Mailer {
    public void deliver(Letter letter) { if (letter.large()) fail(text("outbox.quota")); smtp.send(letter); }
}
""",
    "src/main/java/shop/stock/Warehouse.java": """package shop.stock;
public class Warehouse {
    public void reserve(Shelf shelf, int quantity) { shelf.inventory -= quantity; }
    public void restock(Shelf shelf, int quantity) { shelf.inventory += quantity; }
}
""",
    "src/main/java/shop/user/Session.java": """package shop.user;
public class Session {
    public boolean login(String password) { return hash(password).equals(stored); }
    public void logout() { cookie = null; }
}
""",
    "src/test/java/shop/stock/WarehouseTest.java": """package shop.stock;
public class WarehouseTest {
    @Test void reserveLowersInventory() { new Warehouse().reserve(shelf, 2); check(shelf.inventory); }
}
""",
    "src/main/resources/messages.properties": "outbox.quota=Your allowance of {0} megabytes is used up\n",
}


def shop_path(name):
    return next(path for path in SHOP if path.endswith(f"/{name}.java"))


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def in_class(members, header="class A"):
    return f"{header} {{\n{members}\n}}\n"


def last_method(members, header="class A"):
    source = Source(in_class(members, header).encode())
    return max(source.methods, key=lambda method: method.end)


class Project:
    def __init__(self, root):
        self.root, self.day = root, 0
        root.mkdir(parents=True)

    def git(self, *args):
        if not shutil.which("git"):
            pytest.skip("not installed: git")
        date = f"{START + self.day * DAY} +0000"
        command = ["git", "-C", self.root, "-c", "user.name=test", "-c", "user.email=test@example.com", *args]
        environment = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        return subprocess.run(
            command, env=environment, check=True, capture_output=True, text=True
        ).stdout.strip()

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def commit(self, message, files=()):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        for path, text in dict(files).items():
            self.write(path, text)
        self.day += 1
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def touch(self, message, *paths):
        return self.commit(message, {path: (self.root / path).read_text() + "\n" for path in paths})

    def with_shop(self):
        self.commit("Start the shop", SHOP)
        self.touch("Fix rounding of voucher discounts", shop_path("Cart"))
        self.touch("Add a remember-me box", shop_path("Session"))
        return self


def start(*args, **options):
    command = [sys.executable, "-m", "bugsieve", *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
