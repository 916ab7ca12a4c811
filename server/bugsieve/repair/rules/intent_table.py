"""For each rule, the signs that the code it reports is meant."""

from bugsieve.repair.rules.intent import Intent

_CONSTANT = "ConstantConditions ConstantValue DataFlowIssue S2583 S2589 RpC_ UC_"
_NULL = (
    f"{_CONSTANT} null NullAway nullness NullTernary S2259 S1697 BrokenNullCheck MisplacedNullCheck NP_ RCN_"
)
_NULL_INTENT = Intent(_NULL, r"NPE|NullPointer|static (?:method|call|member)|fail.fast", throws="NullPointer")
_IDENTITY = (
    r"identity|identical|same (?:instance|object|reference|array|box|string)|references?\b"
    r"|intern(?:ed|s|ing)?\b|sentinel|canonical|very (?:same|instance|object)|pointer"
)
_IDENTITY_NAME = "identity|identical|instance|reference|ref|sentinel|interned"
_EQUALITY = "ReferenceEquality CompareObjectsWithEquals S1698 S4973"
_TRUNCATION = (
    r"truncat|floor|round(?:s|ed|ing)? (?:it |them )?(?:down|toward)"
    r"|int(?:eger)? (?:division|arithmetic|math)"
    r"|whole|full\b|completed?\b|(?:drop|discard|ignor)\w* (?:the |any )?(?:fraction|remainder|rest)|exact"
    r"|divides evenly|multiple of|divisible"
)
_DIVISION = "IntegerDivisionInFloatingPointContext NarrowCalculation IntLongMath S2184 ICAST_"
_WRAPPING = r"wrap|overflow\w* (?:is|on)|mod(?:ulo|ular)?\b|32.bit|low(?:er|est)? (?:five|5|32) bits"
_FORMAT = "FormatString MalformedFormatString OrphanedFormatString S2275 S3457 VA_"
_SWAPPED = (
    "revers|swap|invert|inverse|opposite|other way|mirror|flip|transpos|rotat|backward|descending|refund|undo"
)
_ALIAS = r"alias|ignor|unused|not used|same (?:as|value)|square|shares?\b|legacy|compatib|falls? back"

INTENTS = {
    "widened-too-late": Intent(
        f"{_DIVISION} IntegerMultiplicationImplicitCastToLong",
        f"{_TRUNCATION}|{_WRAPPING}|(?:cannot|can't|never|no) overflow",
        "whole|full|complete|completed|floor|floored|truncated?|quotient|row|col|column|index|bucket|hash",
        "Arithmetic",
        in_tests=False,
    ),
    "rounded-too-late": Intent(_DIVISION, _TRUNCATION, "whole|full|floor", "Arithmetic", in_tests=False),
    "truncated-fraction": Intent(
        f"{_DIVISION} PointlessArithmeticExpression", _TRUNCATION, "zero|truncated?", in_tests=False
    ),
    "constant-overflow": Intent(
        "ConstantOverflow NumericOverflow IntegerMultiplicationImplicitCastToLong S2184 ICAST_",
        _WRAPPING,
        "hash|seed|mask|wrap|wrapped|wraps",
        in_tests=False,
    ),
    "shift-too-far": Intent(
        "BadShiftAmount ShiftOutOfRange NumericOverflow S2183 BSHIFT_ ICAST_",
        f"{_WRAPPING}|same as",
        "wrap|wrapped|wraps",
        in_tests=False,
    ),
    "truncated-random": Intent("RandomCast MathRandomCastToInt S2140 RV_", "always (?:0|zero)"),
    "off-by-one": Intent(
        f"{_CONSTANT} S6466 S3981 RANGE_",
        r"(?:1|one).based|sentinel|(?:throw|expect|provoke|trigger)\w* (?:an? |the )?\w*OutOfBounds",
        throws="IndexOutOfBounds",
    ),
    "string-identity": Intent(
        f"{_EQUALITY} StringEquality UseEqualsToCompareStrings StringLiteralEquality ES_",
        _IDENTITY,
        _IDENTITY_NAME,
        in_tests=False,
    ),
    "boxed-identity": Intent(
        f"{_EQUALITY} BoxedPrimitiveEquality NumericEquality NumberEquality ObjectEquality RC_",
        f"{_IDENTITY}|cache",
        f"{_IDENTITY_NAME}|cached",
        in_tests=False,
    ),
    "nan-comparison": Intent(
        f"{_CONSTANT} EqualsNaN ComparisonToNaN ComparisonWithNaN BadComparison S2688 FE_",
        "(?:always|never) (?:true|false|equal)",
        in_tests=False,
    ),
    "self-comparison": Intent(
        f"{_CONSTANT} SelfEquals SelfComparison IdentityBinaryExpression EqualsWithItself S1764 SA_",
        "NaN|reflexiv",
        in_tests=False,
    ),
    "impossible-condition": Intent(
        f"{_CONSTANT} ComplexBooleanConstant LogicalAssignment",
        "alias|same value|(?:other|another) thread|disabled|switched off|turned off",
        in_tests=False,
    ),
    "negative-size": Intent(
        f"{_CONSTANT} SizeGreaterThanOrEqualsZero S3981 INT_",
        "overflow|defensive|sanity|(?:even|also) (?:if|when) empty|may be empty|null.check|NPE",
        in_tests=False,
    ),
    "swallowed-failure": Intent(
        "TryFailThrowable AssertionFailureIgnored AvoidCatchingThrowable S5779 S1181 CatchThrowable",
        is_about_tests=True,
    ),
    "unchecked-equals": Intent(
        "EqualsUnsafeCast EqualsWhichDoesntCheckParameterClass EqualsDoesntCheckParameterClass S2097 BC_",
        r"ClassCast|only (?:ever )?compared|never compared|always an?\b",
        throws="ClassCast",
    ),
    "lost-break": Intent(
        "fallthrough FallThrough ImplicitSwitchFallThrough MissingBreakInSwitch S128 SF_",
        r"falls?.?(?:thr|into|down)|falling thr|no break",
    ),
    "changed-while-iterated": Intent(
        "ModifyCollectionInEnhancedForLoop ModifyingCollectionWithItself S6417",
        "(?:second|next).to.last|(?:at most|only|exactly) one (?:element|item|entry)",
        throws="ConcurrentModification",
        in_tests=False,
    ),
    "narrowed-difference": Intent(
        "BadComparable SubtractionInCompareTo NumericCastThatLosesPrecision CO_",
        f"{_WRAPPING}|toleran|(?:cannot|can't|never|no) overflow|fits?\\b|within|count\\w* as equal|truncat",
    ),
    "locale-case": Intent(
        "StringCaseLocaleUsage DefaultLocale UseLocaleWithCaseConversions S1449 DM_ "
        "StringToUpperCaseOrToLowerCaseWithoutLocale",
        r"(?:default|user's|current|system|platform) (?:locale|language)|locale.(?:sensitive|aware|dep)",
        "locale|localized|turkish",
        in_tests=False,
    ),
    "never-equal": Intent(
        "EqualsIncompatibleType CollectionIncompatibleType unlikely-arg-type SuspiciousMethodCalls "
        "EqualsBetweenInconvertibleTypes S2159 S2175 EC_ GC_",
        r"raw\b|heap pollution|unchecked|always false",
        in_tests=False,
    ),
    "negative-abs": Intent(
        "MathAbsoluteNegative MathAbsoluteRandom S2676 RV_", "MIN_VALUE|never negative", in_tests=False
    ),
    "impossible-mask": Intent(
        f"{_CONSTANT} IncompatibleBitwiseMaskOperation BIT_", "always false", in_tests=False
    ),
    "impossible-case": Intent(f"{_CONSTANT} MismatchedStringCase", "always false", in_tests=False),
    "copied-operand": Intent(
        f"{_CONSTANT} IdentityBinaryExpression DuplicateCondition SuspiciousNameCombination S1764",
        f"{_ALIAS}|both (?:limits|bounds|sides|dimensions)|either way|rotat|twice",
        "square|cube|circle",
    ),
    "unclosed-file": Intent(
        "resource StreamResourceLeak MustBeClosedChecker CloseResource IOResourceOpenedButNotSafelyClosed "
        "IOResource S2095 S2093 OBL_ OS_",
        r"(?:stays?|kept|keeps?|left|leaves?|remains?|held|holds?) (?:\w+ ){0,2}open|closed (?:by|at|on|when)"
        r"|(?:not|never|n't) (?:be )?close|lifetime",
        in_tests=False,
    ),
    "array-as-object": Intent(
        "ArrayEquals ArrayToString ArrayObjectsEquals ImplicitArrayToString S2159 S2116 EC_ DMI_",
        f"{_IDENTITY}|address",
        f"{_IDENTITY_NAME}|address",
        in_tests=False,
    ),
    "literal-as-regex": Intent(
        "BareDotMetacharacter SuspiciousRegexArgument ReplaceAllDot S2639 RE_",
        r"(?:every|each|any|all|single|into) (?:\w+ )?(?:char|letter|digit)|mask|hide|redact",
        "mask|masked|hide|hidden|redact|redacted|blank|underline|chars|characters|letters|digits|spaced|spell",
        in_tests=False,
    ),
    "wrong-placeholder": Intent(_FORMAT, "literal|filled (?:in )?later", in_tests=False),
    "date-pattern": Intent(
        "MisusedWeekYear MisusedDayOfYear SuspiciousDateFormat S3986 FS_",
        "week|day.of.(?:the.)?year|ordinal|julian",
        "week|weekly|ordinal|julian",
        in_tests=False,
    ),
    "char-as-capacity": Intent(
        "StringBuilderInitWithChar StringBufferInstantiationWithChar NewStringBufferWithCharArgument S1317",
        "capacity",
        "capacity",
    ),
    "locked-again": Intent(
        "LockNotBeforeTry LockAcquiredButNotSafelyReleased GuardedBy S2222 UL_",
        "re.?acquir|re.?lock|(?:caller|callee) (?:\\w+ )?(?:unlock|releas)|released by|hold count|twice",
    ),
    "endless-recursion": Intent(
        "InfiniteRecursion S2190 IL_",
        "stack.?overflow|overflows? the stack",
        "overflow|recurse|forever|infinite|endless",
        "StackOverflow",
    ),
    "wrong-parameter": Intent(
        "unused UnusedVariable UnusedFormalParameter SuspiciousNameCombination S1172", _ALIAS, "square|cube"
    ),
    "swapped-arguments": Intent(
        "ArgumentSelectionDefectChecker SuspiciousNameCombination S2234",
        _SWAPPED,
        f"(?:{_SWAPPED}|reply|cancel|revert|rollback|compar)\\w*|back|return",
        in_tests=False,
    ),
    "wrong-field": Intent("SuspiciousGetterSetter SuspiciousNameCombination S4275", f"{_ALIAS}|{_SWAPPED}"),
    "set-twice": Intent("UnusedAssignment ReassignedVariable S4143 S1854 SA_", "overwrit|overrid|twice"),
    "log-arguments": Intent(
        f"{_FORMAT} InvalidLogMessageFormat InvalidSlf4jMessageFormat Slf4jPlaceholderMismatch SLF4J_ S2629 "
        "LoggingPlaceholderCountMatchesArgumentCount PlaceholderCountMatchesArgumentCount",
        r"literal|structured|appender|encoder|empty (?:json|object|map)|not (?:logged|printed|shown)",
    ),
    "format-arguments": Intent(
        _FORMAT,
        r"(?:extra|surplus|unused) arg|ignored|not (?:printed|shown)",
        throws="Format|IllegalArgument",
    ),
    "array-in-text": Intent(
        "ArrayToString ImplicitArrayToString S2116 DMI_",
        f"{_IDENTITY}|address|not (?:its|the) (?:content|element)",
        _IDENTITY_NAME,
        in_tests=False,
    ),
    "text-before-test": Intent(f"{_CONSTANT} OperatorPrecedence S864 RCN_"),
    "null-goes-on": _NULL_INTENT._replace(in_tests=False),
    "late-null-check": _NULL_INTENT,
    "wrong-null-check": Intent(_NULL, "together|both|whenever|implies|only (?:set|exists?)|along with"),
    "useless-null-check": _NULL_INTENT,
    "eager-null-check": _NULL_INTENT._replace(
        suppressions=f"{_NULL} ShortCircuitBoolean NonShortCircuitBooleanExpression S2178 NS_"
    ),
    "wrong-counter": Intent(
        "JumbledIncrementer ForLoopThatDoesntUseLoopVariable LoopConditionChecker S1994 QF_",
        "outer (?:counter|index|loop)",
    ),
    "wrong-direction": Intent(
        "OverflowingLoopIndex S2251 S2252 IL_",
        r"wrap|until (?:it |\w+ )?overflows?|MAX_VALUE|MIN_VALUE",
        throws="IndexOutOfBounds",
    ),
    "ignored-result": Intent(
        "CheckReturnValue ReturnValueIgnored ResultOfMethodCallIgnored UselessOperationOnImmutable "
        "UselessPureMethodCall S2201 RV_",
        r"throws? (?:\w+ )?(?:unless|if|when|on|for)|(?:its|the|an) exception|null.?check|NPE|NullPointer"
        r"|(?:only|just) (?:to )?(?:check|validat)|discard|warm"
        r"|fails? (?:fast|early|if|unless|on)|side.effect",
        "warm|warmup|benchmark",
        "NullPointer",
        in_tests=False,
    ),
    "stray-semicolon": Intent(
        "empty empty-statement EmptyIf EmptyStatement StatementWithEmptyBody EmptyControlStatement "
        "EmptyIfStmt EmptyWhileStmt EmptyStatementNotInLoop S1116 S2681 UCF_",
        r"empty (?:body|loop|statement)|no body|spin|busy|delay|drain|do(?:es)? nothing|no.?op",
    ),
    "lost-increment": Intent(
        "SelfAssignment UnusedAssignment S2123 DLS_", "unchanged|no.?op|old value", in_tests=False
    ),
    "reversed-operator": Intent("UnaryPlus S2757", r"unary|positive|sign\b"),
    "assignment-as-condition": Intent(
        f"{_CONSTANT} AssignmentInOperand AssignmentUsedAsCondition AssignmentExpression LogicalAssignment "
        "NestedAssignment InnerAssignment S1121 QBA_",
        r"assign|sets? (?:it|the flag)",
    ),
    "self-assignment": Intent(
        "SelfAssignment SillyAssignment IdempotentOperations DataFlowIssue S1656 SA_",
        r"no.?op|unchanged|barrier|fence|publish|breakpoint|silenc|suppress|dirty"
        r"|keeps? (?:the |its )?\w+ value",
        in_tests=False,
    ),
    "unthrown-exception": Intent(
        "DeadException ThrowableNotThrown ThrowableInstanceNeverThrown ResultOfObjectAllocationIgnored "
        "S3984 S1848 RV_",
        r"warm|pre.?load|(?:load|initiali[sz]e)s? (?:the|its) class|class.?load|side.effect"
        r"|registers|logs itself",
        "warm|warmup|preload|benchmark",
    ),
}
