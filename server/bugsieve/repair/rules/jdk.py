"""The classes of the JDK that the rules know."""

LISTS = frozenset("List ArrayList LinkedList Vector Stack CopyOnWriteArrayList".split())
SETS = frozenset("Set HashSet LinkedHashSet SortedSet NavigableSet TreeSet".split())
MAPS = frozenset(
    "Map HashMap LinkedHashMap SortedMap NavigableMap TreeMap ConcurrentMap ConcurrentHashMap".split()
)
COLLECTIONS = (
    LISTS | SETS | MAPS | set("Collection Queue Deque ArrayDeque PriorityQueue BlockingQueue".split())
)
TEXTS = frozenset({"String", "StringBuilder", "StringBuffer", "CharSequence"})
LOCKS = frozenset({"Lock", "ReentrantLock", "ReadLock", "WriteLock"})
RANDOMS = frozenset({"Random", "SecureRandom", "SplittableRandom", "ThreadLocalRandom"})
FILE_OPENERS = frozenset(
    "FileInputStream FileOutputStream FileReader FileWriter RandomAccessFile ZipFile JarFile".split()
)
STREAM_WRAPPERS = frozenset(
    "BufferedReader BufferedWriter BufferedInputStream BufferedOutputStream InputStreamReader "
    "OutputStreamWriter DataInputStream DataOutputStream ObjectInputStream ObjectOutputStream PrintWriter "
    "LineNumberReader PushbackReader PushbackInputStream GZIPInputStream GZIPOutputStream ZipInputStream "
    "ZipOutputStream".split()
)

_CLASSES = {
    "java.lang": [
        *TEXTS,
        *"Boolean Byte Character Double Float Integer Long Short Math Object System Thread Throwable".split(),
    ],
    "java.io": [*FILE_OPENERS, *STREAM_WRAPPERS, "File", "FileDescriptor"],
    "java.util": [*COLLECTIONS, *RANDOMS, *"Arrays Date Locale Objects Properties UUID".split()],
    # A class that is listed again belongs to the later package.
    "java.util.concurrent": (
        "BlockingQueue ConcurrentHashMap ConcurrentMap CopyOnWriteArrayList ThreadLocalRandom".split()
    ),
    "java.util.concurrent.locks": ["Lock", "ReentrantLock"],
    "java.util.jar": ["JarFile"],
    "java.util.stream": ["Stream"],
    "java.util.zip": "GZIPInputStream GZIPOutputStream ZipFile ZipInputStream ZipOutputStream".split(),
    "java.math": ["BigDecimal", "BigInteger"],
    "java.nio.file": ["Files", "Path"],
    "java.security": ["SecureRandom"],
    "java.text": ["SimpleDateFormat"],
    "java.time": "Duration Instant LocalDate LocalDateTime LocalTime ZonedDateTime".split(),
    "java.time.format": ["DateTimeFormatter"],
}
PACKAGES = {name: package for package, names in _CLASSES.items() for name in names}

_SUBCLASSES = {
    "Throwable": "Exception Error",
    "Error": "AssertionError IOError InternalError LinkageError OutOfMemoryError StackOverflowError "
    "UnknownError ExceptionInInitializerError NoClassDefFoundError NoSuchFieldError NoSuchMethodError",
    "Exception": "RuntimeException IOException CloneNotSupportedException ExecutionException "
    "GeneralSecurityException InterruptedException ParseException ReflectiveOperationException SQLException "
    "TimeoutException URISyntaxException",
    "IOException": "EOFException FileNotFoundException InterruptedIOException MalformedURLException "
    "NoSuchFileException SocketException UnknownHostException UnsupportedEncodingException",
    "ReflectiveOperationException": "ClassNotFoundException IllegalAccessException InstantiationException "
    "NoSuchFieldException NoSuchMethodException",
    "RuntimeException": "ArithmeticException ArrayStoreException BufferOverflowException "
    "BufferUnderflowException CancellationException ClassCastException CompletionException "
    "ConcurrentModificationException DateTimeException EmptyStackException IllegalArgumentException "
    "IllegalMonitorStateException IllegalStateException IndexOutOfBoundsException MissingResourceException "
    "NegativeArraySizeException NoSuchElementException NullPointerException RejectedExecutionException "
    "SecurityException UncheckedIOException UndeclaredThrowableException UnsupportedOperationException",
    "IllegalArgumentException": "IllegalFormatException InvalidParameterException NumberFormatException",
    "IndexOutOfBoundsException": "ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException",
    "NoSuchElementException": "InputMismatchException",
}
EXCEPTION_PARENTS = {name: parent for parent, names in _SUBCLASSES.items() for name in names.split()}
