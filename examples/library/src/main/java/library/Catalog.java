package library;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Finds books by title or author. */
public class Catalog {
    private final List<Book> books = new ArrayList<>();

    public void add(Book book) {
        if (!Isbn.isValid(book.isbn())) {
            throw new IllegalArgumentException("not an ISBN: " + book.isbn());
        }
        books.add(book);
    }

    public List<Book> search(String words) {
        String wanted = words.toLowerCase(Locale.ROOT);
        List<Book> found = new ArrayList<>();
        for (Book book : books) {
            if (book.title().toLowerCase(Locale.ROOT).contains(wanted) || book.isBy(words)) {
                found.add(book);
            }
        }
        return found;
    }
}
