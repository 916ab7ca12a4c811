package library;

/** A title that the library owns. */
public record Book(String isbn, String title, String author, int year) {
    public boolean isBy(String name) {
        return author != null && author.equalsIgnoreCase(name);
    }

    public String label() {
        return title + " (" + year + ")";
    }
}
